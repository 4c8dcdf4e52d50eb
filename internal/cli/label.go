package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/disk"
	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() { register(labelCommand) }

type labelFlags struct {
	engine.QueueOptions
	by, export, from string
}

func labelCommand(a *app) *cobra.Command {
	var given labelFlags
	kinds := map[label.Kind]*bool{}
	command := &cobra.Command{
		Use:     "label [RUN]",
		GroupID: groupPeople,
		Short:   "Rule on what waits for a person, or label a blind sample of a judge's work",
		Long: `Rule on what waits for a person or, when nothing does, label a blind sample of the judges' verdicts.

Answer each item with its word or first letter, and any note after it. Each answer is saved at once under labels/, with
your name. With --format json, the items are printed and nothing is asked.`,
		Example: `  holdfast label
  holdfast label --findings --check defects -n 30
  holdfast label --export sheet.xlsx
  holdfast label --import sheet.xlsx --by "Support Lead"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(command *cobra.Command, args []string) error {
			for kind, chosen := range kinds {
				if *chosen {
					given.Kind = kind
				}
			}
			if given.Run = runNamed(args); given.Size < 0 {
				return errors.New("--sample needs a number above 0")
			}
			return a.label(command.Context(), &given)
		},
	}
	flags := command.Flags()
	kinds[label.Rulings] = flags.Bool("rulings", false, "rule on human checks and contested cases")
	kinds[label.Verdicts] = flags.Bool("verdicts", false, "say pass or fail, without seeing what the judge said")
	kinds[label.Findings] = flags.Bool("findings", false, "say whether each fault that a judge reported is real, overstated or wrong")
	flags.IntVarP(&given.Size, "sample", "n", 0, fmt.Sprintf("draw this `number` (default: every ruling, or %d of a judge's)", engine.DefaultDraw))
	flags.StringVar(&given.Check, "check", "", "only the check, defect or step with this `name`")
	flags.StringVar(&given.Seed, "seed", "", "any `text`, to draw another sample")
	flags.BoolVar(&given.Again, "again", false, "also draw what has been labelled, for a second opinion or to change your own")
	flags.StringVar(&given.by, "by", "", "the `name` of who is labelling (default: git's user.name)")
	flags.StringVar(&given.export, "export", "", "write the items to a CSV or xlsx `file` to fill in")
	flags.StringVar(&given.from, "import", "", "save the answers in such a `file`")
	command.MarkFlagsMutuallyExclusive("rulings", "verdicts", "findings", "import")
	command.MarkFlagsMutuallyExclusive("export", "import")
	return command
}

func (a *app) label(ctx context.Context, given *labelFlags) error {
	if given.from != "" {
		saved, err := a.engine().ImportLabels(given.from, a.engine().Labeller(given.by))
		if err != nil {
			return err
		}
		return a.emit(saved, func(p *report.Printer) { report.Labelled(p, saved) })
	}
	queue, err := a.engine().Queue(ctx, given.QueueOptions)
	switch {
	case err != nil:
		return err
	case queue.Waiting == 0 || a.format != report.Text && given.export == "":
		return a.emit(queue, func(p *report.Printer) {
			p.Linef("Nothing is waiting: the run has no unlabelled %s", strings.TrimSuffix(string(queue.Kind)+" of "+given.Check, " of "))
		})
	case given.export != "":
		return a.exportQueue(queue, given.export)
	}
	by := a.engine().Labeller(given.by)
	if by == "" {
		return label.ErrNoName
	}
	saved, err := a.askEach(ctx, queue, by)
	return errors.Join(err, a.emit(saved, func(p *report.Printer) { report.Labelled(p, saved) }))
}

func (a *app) exportQueue(queue *engine.Queue, path string) error {
	if !slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("--export %s: give it the ending .xlsx, .csv or .tsv", path)
	}
	if _, err := os.Stat(path); err == nil {
		return fmt.Errorf("%s already exists, and may hold answers: save them with `holdfast label --import %s`, then remove it", path, report.ShellWord(path))
	}
	if err := disk.Replace(path, func(w io.Writer) error { return label.WriteSheet(w, path, queue.Items) }); err != nil {
		return err
	}
	return a.emit(queue, func(p *report.Printer) {
		p.Linef("Wrote %d of %d %s to %s", len(queue.Items), queue.Waiting, queue.Kind, path)
		p.Next("fill in its human column, then holdfast label --import %s", report.ShellWord(path))
	})
}

// askEach saves each answer as it is given, so that stopping loses none.
func (a *app) askEach(ctx context.Context, queue *engine.Queue, by string) (*engine.Labelled, error) {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	p, saved := printer(os.Stdout), &engine.Labelled{}
	p.Linef("Labelling %s of %s as %s", p.Bold(len(queue.Items)), record.Count(queue.Waiting, strings.TrimSuffix(string(queue.Kind), "s")), by)
	for i, item := range queue.Items {
		report.LabelItem(p, item, i+1, len(queue.Items))
		word, note, err := ask(ctx, p, item, lines)
		if err == nil && slices.Contains(item.Choices, word) {
			if err = a.engine().SaveLabel(item, word, by, note); err == nil {
				saved.Count(item)
			}
		}
		if saved.Skipped = len(queue.Items) - saved.Rulings - saved.OnJudges; err != nil || word == "quit" {
			return saved, err
		}
	}
	return saved, nil
}

// ask repeats its question until the answer is one of the item's choices, skip or quit.
func ask(ctx context.Context, p *report.Printer, item *label.Item, lines <-chan string) (word, note string, err error) {
	choices := append(slices.Clip(item.Choices), "skip", "quit")
	var offered []string
	for _, choice := range choices {
		offered = append(offered, "["+choice[:1]+"]"+choice[1:])
	}
	for p.Gap(); ; {
		p.Linef("  %s", p.Bold(strings.Join(offered, "  ")+"  and any note, then Enter"))
		if err := p.Flush(); err != nil {
			return "", "", err
		}
		select {
		case <-ctx.Done():
			return "", "", ctx.Err()
		case line, open := <-lines:
			if !open {
				return "quit", "", nil
			}
			typed, note, _ := strings.Cut(strings.TrimSpace(line), " ")
			for _, choice := range choices {
				if strings.EqualFold(typed, choice) || strings.EqualFold(typed, choice[:1]) {
					return choice, note, nil
				}
			}
		}
	}
}
