package model

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// ToJSON renders a stored record of any kind as one line of JSON, with all its fields in their order.
func ToJSON(stored []byte) ([]byte, error) {
	fields, err := parse(stored)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = writeJSON(jsontext.NewEncoder(&out, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), fields)
	return bytes.TrimSpace(out.Bytes()), err
}

func writeJSON(out *jsontext.Encoder, node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return writeScalar(out, node)
	}
	begin, end, mapping := jsontext.BeginArray, jsontext.EndArray, node.Kind == yaml.MappingNode
	if mapping {
		begin, end = jsontext.BeginObject, jsontext.EndObject
	}
	err := out.WriteToken(begin)
	for i := 0; i < len(node.Content) && err == nil; i++ {
		if child := node.Content[i]; !mapping || i%2 == 1 {
			err = writeJSON(out, child)
		} else if err = need(child.Kind == yaml.ScalarNode, "key"); err == nil {
			err = out.WriteToken(jsontext.String(child.Value))
		}
	}
	if err != nil {
		return err
	}
	return out.WriteToken(end)
}

// writeScalar makes a string of what JSON has no form for, such as a time or 0x1F.
func writeScalar(out *jsontext.Encoder, node *yaml.Node) error {
	switch tag, value := node.ShortTag(), strings.ToLower(node.Value); {
	case tag == "!!null":
		return out.WriteToken(jsontext.Null)
	case tag == "!!bool" && (value == "true" || value == "false"),
		(tag == "!!int" || tag == "!!float") && only(value, "0123456789+-.e") && jsontext.Value(value).IsValid():
		return out.WriteValue(jsontext.Value(value))
	}
	return out.WriteToken(jsontext.String(node.Value))
}

// FromJSON reads what ToJSON wrote, within the limits of a stored record. It does not validate the record.
func FromJSON(data []byte, record Record) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	budget := maxRecordNodes
	fields, err := readJSON(decoder, &budget)
	if err != nil {
		return err
	}
	budget = maxRecordNodes
	if err := firstProblem(need(fields.Kind == yaml.MappingNode, "record"), admit(fields, 1, &budget)); err != nil {
		return err
	}
	return fields.Decode(record)
}

func readJSON(decoder *json.Decoder, budget *int) (*yaml.Node, error) {
	if *budget--; *budget < 0 {
		return nil, errTooManyValues
	}
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token, Style: yaml.DoubleQuotedStyle}, nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := readJSON(decoder, budget)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = decoder.Token()
		return node, err
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
}
