package gitstore

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// EachBlob reads many files in one exchange with git. The content of one that
// is larger than limit is nil. each must not use the store.
func (o *Objects) EachBlob(ctx context.Context, ids []model.OID, limit int64, each func(i int, size int64, content []byte)) error {
	if len(ids) == 0 {
		return nil
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	var problem error
	err := o.repo.Objects.Read(ctx, names, limit, func(i int, found git.Object) {
		if found.ID == "" {
			problem = missingObject(plumbing.BlobObject, names[i])
		} else {
			each(i, found.Size, found.Data)
		}
	})
	if err != nil {
		return err
	}
	return problem
}

// TagMessages returns the message of an annotated tag, and those of the tags
// that it points to in turn. Any other object has none.
func (o *Objects) TagMessages(ctx context.Context, id model.OID) (messages []string, err error) {
	for {
		found, err := o.repo.Objects.Info(ctx, string(id))
		if err != nil || found.Type != plumbing.TagObject.String() {
			return messages, err
		}
		var tag object.Tag
		if err := o.readInto(ctx, id, &tag); err != nil {
			return nil, err
		}
		messages, id = append(messages, tag.Message+tag.PGPSignature), oidOf(tag.Target)
	}
}

// Message returns a commit's message.
func (o *Objects) Message(ctx context.Context, commit model.OID) (string, error) {
	found, err := o.commit(ctx, commit)
	if err != nil {
		return "", err
	}
	return found.Message, nil
}
