package env

import "git-decapod/model"

// CheckLimit fails for a number that cannot limit a list.
func CheckLimit(limit int) error {
	if limit < 0 {
		return model.ExitUsage.Errorf("bad_limit", "%d is not a limit", limit).WithFix("give a positive number, or 0 for no limit")
	}
	return nil
}

// Limited lists at most limit items, 0 being no limit, and tells the user when there are more.
func (e *Env) Limited[T any](limit int, list func(limit int) ([]T, error)) ([]T, error) {
	if err := CheckLimit(limit); err != nil {
		return nil, err
	}
	if limit == 0 {
		return list(0)
	}
	items, err := list(limit + 1)
	if len(items) > limit {
		e.Notef("showing the first %d; --limit 0 shows all", limit)
		items = items[:limit]
	}
	return items, err
}
