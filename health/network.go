package health

import "cmp"

func service(s subject) Result {
	if s.spec.At("type").Text() != "LoadBalancer" {
		return exists()
	}
	if result, ok := addressed(s); ok {
		return result
	}
	provider := "no load balancer controller"
	if class := s.spec.At("loadBalancerClass").Text(); class != "" {
		provider = "no controller for class " + class
	}
	return verdict(Progressing, "NoAddress", "no external address: "+provider+" has assigned one yet; "+
		"to deploy without it, annotate the Service with "+WaitAnnotation+`: "false"`)
}

func ingress(s subject) Result {
	if result, ok := addressed(s); ok {
		return result
	}
	return verdict(Progressing, "NoAddress", "no address: no ingress controller has published one yet")
}

// addressed judges a Service or Ingress that can be reached from outside.
func addressed(s subject) (Result, bool) {
	entries := s.status.At("loadBalancer", "ingress").List()
	addresses := s.spec.At("externalIPs").Texts()
	if len(entries)+len(addresses) == 0 {
		return Result{}, false
	}
	for _, entry := range entries {
		for _, port := range entry.At("ports").List() {
			if failure := port.At("error").Text(); failure != "" {
				return verdict(Degraded, "PortError", "port "+port.At("port").Text()+": "+failure), true
			}
		}
		if address := cmp.Or(entry.At("hostname").Text(), entry.At("ip").Text()); address != "" {
			addresses = append(addresses, address)
		}
	}
	return verdict(Healthy, "AddressAssigned", detailed("has an address", listed(addresses))), true
}
