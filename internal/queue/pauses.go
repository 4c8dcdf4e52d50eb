package queue

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const pauseChannel = "holdfast_pause"

// Pause tells every other worker that a provider has asked callers to stay away.
func (q *Queue) Pause(ctx context.Context, upstream string, length time.Duration) {
	// A worker that does not hear is only told by the provider itself.
	_, _ = q.pool.Exec(ctx, `SELECT pg_notify($1, $2)`, pauseChannel, q.name+" "+length.String()+" "+upstream)
}

// HearPauses passes on other workers' pauses until ctx ends.
func (q *Queue) HearPauses(ctx context.Context, heard func(upstream string, length time.Duration)) {
	for {
		q.listen(ctx, heard)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

func (q *Queue) listen(ctx context.Context, heard func(upstream string, length time.Duration)) {
	connection, err := pgx.ConnectConfig(ctx, q.pool.Config().ConnConfig)
	if err != nil {
		return
	}
	defer func() { _ = connection.Close(context.Background()) }()
	if _, err := connection.Exec(ctx, `LISTEN `+pauseChannel); err != nil {
		return
	}
	for {
		notice, err := connection.WaitForNotification(ctx)
		if err != nil {
			return
		}
		if parts := strings.SplitN(notice.Payload, " ", 3); len(parts) == 3 && parts[0] != q.name {
			length, _ := time.ParseDuration(parts[1])
			heard(parts[2], length)
		}
	}
}
