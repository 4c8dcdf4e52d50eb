package cli

import (
	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/report"
)

func init() { register(awardCommand) }

func awardCommand(a *app) *cobra.Command {
	var options engine.AwardOptions
	command := &cobra.Command{
		Use:     "award FILE",
		GroupID: groupPeople,
		Short:   "Sign off one exact file, or record its submission",
		Long: `Give a file one of the levels that only a person can: 5 (sign-off) or 6 (submission).

The award is kept under labels/awards/, bound to the file's hash, so any edit to the file voids it. It counts only while
the file is on the level below: an award never lifts a draft over a fault.`,
		Example: `  holdfast award paper.docx --level 5 --by "Head of Regulation"
  holdfast award paper.docx --level submission --by "Head of Regulation" --why "Sent with the March return"
  holdfast award paper.docx --level 5 --by "Head of Regulation" --withdraw`,
		Args: oneFile,
		RunE: func(_ *cobra.Command, args []string) error {
			options.File = args[0]
			award, err := a.engine().Award(options)
			if err != nil {
				return err
			}
			return a.emit(award, func(p *report.Printer) {
				if award.Withdrawn {
					p.Linef("%s withdrew level %d (%s) from %s", award.By, award.Level, award.Name, award.File)
				} else {
					p.Linef("%s awarded level %d (%s) to %s", award.By, award.Level, award.Name, award.File)
					p.Linef("%s", p.Dim(report.Sprintf("It counts while the file is unchanged and on level %d.", award.Level-1)))
				}
				p.Next("commit %s", award.Path)
			})
		},
	}
	command.Flags().StringVar(&options.Level, "level", "", "the `level`, by number or name; by default 5, sign-off")
	command.Flags().StringVar(&options.By, "by", "", "the `name` of the person who gives it")
	command.Flags().StringVar(&options.Why, "why", "", "a `note` to keep with it")
	command.Flags().BoolVar(&options.Withdraw, "withdraw", false, "take back this person's award")
	return command
}
