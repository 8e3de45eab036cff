// What the server sends.
interface Id { namespace: string; name: string }
interface Row extends Id {
  status: string; severity: number; cause: string; remark: string; manager: string; chart: string;
  revision: number; updated?: string; healthy: number; objects: number;
}
interface News { rows: Row[]; removed: Id[]; scope: string; outage: string }
interface Cause { class: string; message: string; fix?: string; source?: string; evidence?: string[]; log?: string[]; affected?: { kind: string; name: string }[]; via?: object }
interface ObjectReport {
  kind: string; name: string; namespace?: string; status: string; reason: string; message: string; advisory?: boolean; basis?: string;
  causes: Cause[]; children?: ObjectReport[]; pods?: { new: number; newReady: number; old: number };
}
interface Moment { time: string; tone: string; subject: string; text: string; owner?: string; routine?: boolean }
interface Revision { revision: number; updated: string; status: string; verdict: string; chart: string; description: string }
interface Detail { row: Row; objects: ObjectReport[]; timeline: Moment[]; history: Revision[]; notes: string[] }
interface Change { kind: string; name: string; action: string; diff: string }
