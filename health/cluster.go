package health

func namespace(s subject) Result {
	if s.status.At("phase").Text() == "Terminating" {
		return terminating(s)
	}
	return verdict(Healthy, "Active", "active")
}

func node(s subject) Result {
	switch ready := s.condition("Ready"); {
	case !ready.Exists():
		return verdict(Progressing, "Registering", "its kubelet has not reported yet")
	case !ready.isTrue():
		return ready.as(Degraded, "NodeNotReady", "not ready")
	}
	for _, name := range []string{"NetworkUnavailable", "MemoryPressure", "DiskPressure", "PIDPressure"} {
		if trouble := s.condition(name); trouble.isTrue() {
			return verdict(Degraded, name, detailed("ready, but reports "+name, trouble.message()))
		}
	}
	if s.spec.At("unschedulable").True() {
		return verdict(Suspended, "Cordoned", "ready, but takes no new pods")
	}
	return verdict(Healthy, "Ready", "ready")
}

func definition(s subject) Result {
	switch names, schema := s.condition("NamesAccepted"), s.condition("NonStructuralSchema"); {
	case s.condition("Terminating").isTrue():
		return terminating(s)
	case names.isFalse():
		return names.as(Failed, "NamesNotAccepted", "its names conflict with another definition")
	case schema.isTrue():
		return verdict(Degraded, "NonStructuralSchema", detailed("its schema is not structural", schema.message()))
	case s.condition("Established").isTrue():
		return verdict(Healthy, "Established", "established")
	}
	return verdict(Progressing, "Installing", "not served yet")
}

// apiService is Progressing while unavailable, as every one is until its pods are up.
func apiService(s subject) Result {
	available := s.condition("Available")
	if available.isTrue() {
		return verdict(Healthy, "Available", "available")
	}
	return available.as(Progressing, "Unavailable", "not available yet")
}

func certificateRequest(s subject) Result {
	for _, name := range []string{"Denied", "Failed"} {
		if refusal := s.condition(name); refusal.Exists() && !refusal.isFalse() {
			return verdict(Failed, name, detailed("no certificate will be issued", refusal.message()))
		}
	}
	switch {
	case s.status.At("certificate").Exists() || s.condition("Issued").isTrue():
		return verdict(Healthy, "Issued", "certificate issued")
	case s.condition("Approved").Exists():
		return verdict(Progressing, "Approved", "approved, waiting for signer "+s.spec.At("signerName").Text())
	}
	return verdict(Progressing, "Pending", "waiting for approval")
}

// admissionPolicy never blocks: a policy is enforced whether or not its types check.
func admissionPolicy(s subject) Result {
	result := verdict(Healthy, "TypeChecked", "its expressions were checked")
	if s.unobserved() {
		result = s.awaitingController()
	} else if warnings := s.status.At("typeChecking", "expressionWarnings").List(); len(warnings) > 0 {
		result = verdict(Degraded, "ExpressionWarning", detailed(warnings[0].At("fieldRef").Text(), warnings[0].At("warning").Text()))
	}
	result.Advisory = result.Status != Healthy
	return result
}

func flowSchema(s subject) Result {
	if dangling := s.condition("Dangling"); dangling.isTrue() {
		return dangling.as(Degraded, "Dangling", "its priority level does not exist")
	}
	return verdict(Healthy, "Active", "active")
}
