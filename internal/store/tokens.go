package store

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// Token says who holds a token and what they may do.
type Token struct {
	Name    string     `json:"name"`
	Rights  []string   `json:"rights"`
	Created time.Time  `json:"created"`
	Revoked *time.Time `json:"revoked"`
}

// A token is 128 random bits, so a quick hash hides it as well as a slow one would.
func tokenHash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// AddToken makes a token and returns it. It cannot be read again.
func (s *Store) AddToken(name string, rights []string) (secret string, err error) {
	secret = "holdfast_" + strings.ToLower(rand.Text())
	return secret, s.changeOne(fmt.Errorf("%q already has a token: revoke it first, or choose another name", name),
		`INSERT INTO tokens (hash, name, rights, created) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		tokenHash(secret), name, strings.Join(rights, ","), time.Now().UnixNano())
}

// RevokeToken ends a name's token.
func (s *Store) RevokeToken(name string) error {
	return s.changeOne(fmt.Errorf("%q has no token in use: see `holdfast token list`", name),
		`UPDATE tokens SET revoked = $1 WHERE name = $2 AND revoked IS NULL`, time.Now().UnixNano(), name)
}

func (s *Store) changeOne(otherwise error, query string, args ...any) error {
	return s.write(func(tx *sql.Tx) error {
		result, err := tx.Exec(query, args...)
		if err != nil {
			return err
		}
		if changed, _ := result.RowsAffected(); changed == 0 {
			return otherwise
		}
		return nil
	})
}

// Tokens lists every token that has been made, oldest first.
func (s *Store) Tokens() ([]Token, error) { return s.tokens(`ORDER BY created`) }

// TokenFor returns the token in use that a secret is, or nil.
func (s *Store) TokenFor(secret string) (*Token, error) {
	found, err := s.tokens(`WHERE hash = $1 AND revoked IS NULL`, tokenHash(secret))
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

func (s *Store) tokens(which string, args ...any) (tokens []Token, err error) {
	err = s.each(func(rows *sql.Rows) error {
		var token Token
		var rights string
		var created int64
		var revoked sql.Null[int64]
		err := rows.Scan(&token.Name, &rights, &created, &revoked)
		if token.Rights, token.Created = strings.Split(rights, ","), time.Unix(0, created).UTC(); revoked.Valid {
			token.Revoked = new(time.Unix(0, revoked.V).UTC())
		}
		tokens = append(tokens, token)
		return err
	}, `SELECT name, rights, created, revoked FROM tokens `+which, args...)
	return tokens, err
}

// Ping reports whether the database answers.
func (s *Store) Ping() error { return s.db.QueryRow(askVersion).Scan(new(int)) }
