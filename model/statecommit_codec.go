package model

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"
)

// A scope record is a sequence of CBOR items, so that neither end holds it whole:
// a header, the entries, and the root.
const (
	scopeMagic   = "decapod-state-commit"
	scopeVersion = 1
	maxScopeItem = MaxScopePath + 128
	cborArray    = 4 // the major type, in the top three bits of an item
)

type scopeHeader struct {
	_          struct{} `cbor:",toarray"`
	Magic      string
	Version    uint
	Base, Head OID
}

// scopeEncoder's options are constant, so they cannot be refused.
func scopeEncoder() cbor.EncMode {
	options := cbor.CoreDetEncOptions()
	options.NilContainers = cbor.NilContainerAsEmpty
	mode, _ := options.EncMode()
	return mode
}

// Scope is what is kept of a scope record as it passes by.
type Scope struct {
	StateCommit
	Leaves Leaves

	encoder cbor.EncMode
	last    []byte
}

// add holds an entry to the format, and returns its encoding.
func (s *Scope) add(entry ScopeEntry) ([]byte, error) {
	switch err := entry.validate(); {
	case err != nil:
		return nil, err
	case bytes.Compare(entry.Path, s.last) <= 0:
		return nil, fmt.Errorf("the path %.200q is repeated or out of order", entry.Path)
	case len(s.Leaves) == MaxScopeEntries:
		return nil, fmt.Errorf("it has more than %d entries", MaxScopeEntries)
	}
	data, err := s.encoder.Marshal(entry)
	s.Leaves, s.last = append(s.Leaves, LeafHash(data)), entry.Path
	return data, err
}

// WriteScope writes the record of the entries that walk yields, in the order of their paths.
func WriteScope(w io.Writer, base, head OID, walk func(yield func(ScopeEntry) error) error) (*Scope, error) {
	s := &Scope{Base: base, Head: head, encoder: scopeEncoder()}
	out := bufio.NewWriter(w)
	items := s.encoder.NewEncoder(out)
	if err := items.Encode(scopeHeader{Magic: scopeMagic, Version: scopeVersion, Base: base, Head: head}); err != nil {
		return nil, err
	}
	err := walk(func(entry ScopeEntry) error {
		data, err := s.add(entry)
		if err != nil {
			return ExitUsage.Errorf("bad_tree", "the change cannot be a state commit: %w", err).WithFix("rename or remove that path, and commit")
		}
		_, err = out.Write(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Root = s.Leaves.Root()
	return s, errors.Join(items.Encode(s.Root[:]), out.Flush())
}

// ReadScope accepts only the very bytes that WriteScope gives. It shows each entry to visit,
// which must not rely on one until the whole record has been accepted.
func ReadScope(r io.Reader, visit func(index int, entry ScopeEntry)) (*Scope, error) {
	limits := cbor.DecOptions{MaxNestedLevels: 4, MaxArrayElements: 16, MaxMapPairs: 16, IndefLength: cbor.IndefLengthForbidden, TagsMd: cbor.TagsForbidden}
	decoder, err := limits.DecMode()
	if err != nil {
		return nil, err
	}
	reader := scopeReader{Scope: &Scope{encoder: scopeEncoder()}, in: bufio.NewReaderSize(r, 16*maxScopeItem), decoder: decoder}
	if err := reader.read(visit); err != nil {
		return nil, ExitRefused.Errorf("bad_state_commit", "this is not a state commit as it was written: %w", err).
			WithFix("get an unaltered copy, or make one: git decapod state-commit create --base REV --head REV --out FILE")
	}
	return reader.Scope, nil
}

type scopeReader struct {
	*Scope
	in      *bufio.Reader
	decoder cbor.DecMode
}

func (r scopeReader) read(visit func(int, ScopeEntry)) error {
	var header scopeHeader
	switch err := r.next(&header); {
	case err != nil:
		return fmt.Errorf("its header: %w", err)
	case header.Magic != scopeMagic || !header.Base.Valid() || !header.Head.Valid():
		return errors.New("its header is of another format")
	case header.Version != scopeVersion:
		return fmt.Errorf("it is of version %d, and this program reads version %d", header.Version, scopeVersion)
	}
	for {
		if first, _ := r.in.Peek(1); len(first) == 0 || first[0]>>5 != cborArray {
			break
		}
		var entry ScopeEntry
		index, err := len(r.Leaves), r.next(&entry)
		if err == nil {
			_, err = r.add(entry)
		}
		if err != nil {
			return fmt.Errorf("entry %d: %w", index+1, err)
		}
		visit(index, entry)
	}
	var stated []byte
	if err := r.next(&stated); err != nil {
		return fmt.Errorf("its root: %w", err)
	}
	r.StateCommit = StateCommit{Base: header.Base, Head: header.Head, Root: r.Leaves.Root()}
	if !bytes.Equal(stated, r.Root[:]) {
		return errors.New("its entries do not give the root that it states")
	}
	if _, err := r.in.Peek(1); !errors.Is(err, io.EOF) {
		return errors.New("it goes on after its root")
	}
	return nil
}

// next decodes one item from a window of the largest size that an item may have.
func (r scopeReader) next(item any) error {
	window, err := r.in.Peek(maxScopeItem)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	rest, err := r.decoder.UnmarshalFirst(window, item)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it is cut short, or longer than %d bytes", maxScopeItem)
	} else if err != nil {
		return err
	}
	raw := window[:len(window)-len(rest)]
	if again, _ := r.encoder.Marshal(item); !bytes.Equal(raw, again) {
		return errors.New("it is not in deterministic CBOR")
	}
	_, err = r.in.Discard(len(raw))
	return err
}
