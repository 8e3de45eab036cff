package manifest

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// scalar reads a node as YAML 1.1 does, which is what kubectl and Helm follow.
func scalar(node *yaml.Node) (any, error) {
	if node.Style == 0 || node.Tag == "!!bool" {
		if value, is := boolean(node.Value); is {
			return value, nil
		}
	}
	switch node.ShortTag() {
	case "!!null":
		return nil, nil
	case "!!int", "!!float", "!!bool", "!!binary":
		return typedScalar(node)
	}
	return node.Value, nil
}

func typedScalar(node *yaml.Node) (any, error) {
	if number, err := strconv.ParseInt(node.Value, 0, 64); err == nil && node.Tag == "!!int" {
		return number, nil
	}
	var value any
	if node.Decode(&value) != nil {
		return nil, &Error{Line: node.Line, Err: fmt.Errorf("the value is not a valid %s", node.Tag)}
	}
	switch value := value.(type) {
	case int:
		return int64(value), nil
	case uint64:
		return float64(value), nil
	case string:
		return strings.ToValidUTF8(value, "\uFFFD"), nil
	case float64:
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return nil, &Error{Line: node.Line, Err: errors.New("the number is not finite: quote it if it is text")}
		}
		return number(value), nil
	}
	return value, nil
}

// number makes 1.0 the integer that the API server returns for it.
func number(value float64) any {
	if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
		return int64(value)
	}
	return value
}

func boolean(text string) (value, is bool) {
	switch text {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, true
	}
	return false, false
}
