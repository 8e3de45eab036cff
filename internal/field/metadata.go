package field

// Condition returns the entry of an object's status.conditions that has a type.
func (v Value) Condition(name string) Value { return v.At("status", "conditions").Find("type", name) }

// Controller returns the owner reference of an object's controller.
func (v Value) Controller() Value {
	return v.At("metadata", "ownerReferences").Find("controller", "true")
}
