package figure

import "strings"

// cue is what a word says about the figures near it.
type cue uint32

const (
	filler      cue = 1 << iota // it does not tell one quantity from another
	contrast                    // what follows is about something else
	because                     // what follows is the cause of a figure, or a part of it
	pronoun                     // the subject is in the sentence before
	person                      // the subject is someone who was named before
	rising                      // the figure is a rise
	falling                     // the figure is a fall
	gaining                     // the amount is above zero
	losing                      // the amount may be written as a negative
	summing                     // the figure may be a total
	differing                   // or a difference
	averaging                   // or a mean
	sharing                     // or a share or ratio
	pricing                     // or a rate times an amount
	former                      // the figure is presented as out of date
	past                        // the verb is in the past
	rating                      // the figure may be a mark out of a maximum
	parallel                    // figures and their subjects come in two lists
	supposing                   // the figure holds only under a condition
	forecasting                 // the figure is an estimate or a plan
	varying                     // the figures differ from one case to the next
	opposing                    // the figure is the other side's, as in "conceded 3"
	origin                      // "from": one figure is where a change began
)

const (
	risingWords = `increase increased increases increasing rose rise rises risen rising grew grow grows grown growth up
		higher climbed jumped`
	fallingWords = `decrease decreased decreases decreasing fell fall falls fallen falling drop drops dropped decline declined
		declines down lower reduce reduced reduces reduction cut cuts shrank`
)

var cueWords = map[cue]string{
	filler:   stopWords,
	contrast: "while whereas but compared versus vs against although though",
	because:  "due because primarily mainly largely partially partly driven reflecting resulting attributable including which",
	pronoun:  "it its he his she her they their this that these",
	person:   "he she his her",
	rising:   risingWords,
	falling:  fallingWords,
	gaining:  "profit profits gain gains surplus positive",
	losing: `loss losses lost deficit negative minus below expense expenses cost costs charge charges paid payment payments
		used outflow benefit credit less owed overdrawn shortfall saving savings refund discount ` + fallingWords,
	summing: `total totals totalling totaling totalled totaled sum together combined altogether overall aggregate all both
		plus cumulative subtotal excluding`,
	differing: `change changes changed chg difference differ differs variance gap more less fewer cheaper dearer extra additional
		remaining remainder remains rest leaving leaves save saves saving savings net exceeds exceed above below margin
		shortfall excluding overspend underspend movement ` + risingWords + " " + fallingWords,
	averaging: "average averages averaged averaging mean",
	sharing: `share proportion percentage percent ratio fraction portion times represents represent representing accounts
		account accounting makes margin rate per each`,
	pricing: "each per at times apiece",
	former: `previous previously former formerly earlier original originally prior superseded supersedes old older initial
		initially outdated obsolete withdrawn historic historical historically`,
	past:        "was were had",
	rating:      "rating ratings rated rate rates score scored scores star stars scale",
	parallel:    "respectively",
	supposing:   "if unless assuming otherwise example",
	forecasting: "estimate estimated forecast budget budgeted plan planned quoted expected projected",
	varying:     "vary varies varying varied range ranges ranging depending earliest latest most mostly generally typically usually",
	opposing:    "forced forcing allowed allowing conceded conceding",
	origin:      "from",
}

func cuesByWord() map[string]cue {
	cues := map[string]cue{}
	for meaning, list := range cueWords {
		for word := range strings.FieldsSeq(list) {
			cues[word] |= meaning
		}
	}
	return cues
}

func (c cue) has(others cue) bool { return c&others != 0 }

// direction is 1 for a rise, -1 for a fall, and 0 for neither or both.
func (c cue) direction() int8 {
	switch c & (rising | falling) {
	case rising:
		return 1
	case falling:
		return -1
	default:
		return 0
	}
}
