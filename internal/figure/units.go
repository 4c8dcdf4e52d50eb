package figure

import (
	"iter"
	"maps"
	"strings"
	"sync"
)

// unit is what the words after a number can mean.
type unit struct {
	kind      Kind
	name      string
	shift     int     // powers of ten to the named unit: pence to pounds, basis points to points
	dimension string  // units of one dimension convert
	factor    float64 // to the dimension's base
	offset    float64
}

// vocabulary holds the word lists. They are built on first use, to keep start-up cheap.
type vocabulary struct {
	units      map[string]unit   // by spelling, with a space between tokens
	measures   map[string]unit   // by name
	currencies map[string]string // what may stand before an amount
	scales     map[string]int8
	numbers    map[string]int64
	ordinals   map[string]int
	months     map[string]int8
	hedges     map[string]Hedge
	references map[string]bool
	openers    map[string]bool // the words that a quantity can start with
	stop       map[string]bool
	cues       map[string]cue
	weekdays   map[string]weekdays
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		units: map[string]unit{}, measures: map[string]unit{}, currencies: map[string]string{},
		scales: lexicon(map[int8]string{
			3: "thousand,thousands,k", 5: "lakh,lakhs", 6: "million,millions,m,mn,mln,mio,mil", 7: "crore,crores",
			9: "billion,billions,bn,b,bln,mrd", 12: "trillion,trillions,tn,trn",
		}),
		numbers: numberWords(), ordinals: ordinalWords(), months: monthNames(),
		hedges: lexicon(map[Hedge]string{
			About: "about,around,approximately,approx,approx .,roughly,circa,c .,some,nearly,almost,close to,~,≈",
			Over:  "over,above,more than,greater than,at least,exceeding,exceeds,exceeded,excess of,upwards of,>,≥",
			Under: "under,below,less than,fewer than,up to,at most,no more than,not more than,<,≤",
		}),
		references: setOf(referenceWords), stop: setOf(stopWords), cues: cuesByWord(), weekdays: weekdayNames(),
	}
	v.openers = setOf("a an half noon midday midnight fortnight twice couple")
	for _, list := range []iter.Seq[string]{maps.Keys(v.numbers), maps.Keys(v.ordinals), maps.Keys(v.months)} {
		for word := range list {
			v.openers[word] = true
		}
	}
	v.addMoney()
	v.addMeasures()
	v.add("%,percent,percentage,per cent,pct,pc,per - cent", unit{kind: Percent})
	v.add("percentage point,percentage points,percentage - point,pp,ppt,ppts,% points,% pts", unit{kind: Points})
	v.add("basis point,basis points,basis - point,bp,bps", unit{kind: Points, shift: -2})
	return v
})

// lexicon turns lists of spellings, separated by commas, into a table for looking them up.
func lexicon[T comparable](spellings map[T]string) map[string]T {
	table := map[string]T{}
	for meaning, list := range spellings {
		for spelling := range strings.SplitSeq(list, ",") {
			table[spelling] = meaning
		}
	}
	return table
}

func (v *vocabulary) add(spellings string, u unit) {
	for spelling := range strings.SplitSeq(spellings, ",") {
		v.units[spelling] = u
	}
}

func (v *vocabulary) addMoney() {
	v.currencies = lexicon(map[string]string{
		"$": "$", "£": "£,gbp", "€": "€,eur", "¥": "¥,jpy,cny,rmb", "₹": "₹,inr,rs", "₩": "₩,krw", "₽": "₽", "₪": "₪",
		"US$": "usd,us $", "A$": "aud,a $,au $", "C$": "cad,c $,ca $,cdn $", "S$": "sgd,s $", "HK$": "hkd,hk $",
		"NZ$": "nzd,nz $", "R$": "brl,r $", "CHF": "chf", "SEK": "sek", "NOK": "nok", "DKK": "dkk", "PLN": "pln",
		"ZAR": "zar", "MXN": "mxn", "AED": "aed",
	})
	for spelling, name := range v.currencies {
		if !strings.Contains(spelling, " ") {
			v.units[spelling] = unit{kind: Money, name: name}
		}
	}
	for name, spellings := range map[string]string{
		"$": "dollar,dollars,bucks", "US$": "us dollars", "€": "euro,euros", "£": "pounds sterling,sterling",
		"¥": "yen,yuan", "₹": "rupee,rupees",
	} {
		v.add(spellings, unit{kind: Money, name: name})
	}
	v.add("cent,cents,¢", unit{kind: Money, name: "$", shift: -2})
	v.add("pence,p", unit{kind: Money, name: "£", shift: -2})
}

// measureTable gives each unit's size in its dimension's base, and its spellings. The first spelling is its name.
var measureTable = map[string]map[float64]string{
	"time": {
		0.001: "ms,millisecond", 1: "second,sec", 60: "minute,min", 3600: "hour,hr,h", 86400: "day", 604800: "week,wk",
		2629800: "month", 31557600: "year,yr", 315576000: "decade",
	},
	"length": {
		0.001: "mm,millimetre,millimeter", 0.01: "cm,centimetre,centimeter", 1: "metre,meter", 0.0254: "inch,inches",
		1000: "km,kilometre,kilometer", 0.3048: "foot,feet,ft", 0.9144: "yard,yd", 1609.344: "mile",
	},
	"area": {
		1: "m²,m ²,sqm,sq m,square metre,square meter", 1e4: "hectare,ha", 4046.8564224: "acre",
		1e6: "km²,km ²,sq km,square kilometre,square kilometer", 0.09290304: "sq ft,sqft,square foot,square feet",
	},
	"mass": {
		0.001: "mg,milligram", 1: "g,gram", 1000: "kg,kilogram,kilo", 1e6: "tonne,ton", 28.349523125: "ounce,oz",
		453.59237: "pound,lb",
	},
	"volume":         {0.001: "ml,millilitre,milliliter", 1: "litre,liter", 3.785411784: "gallon"},
	"speed":          {1: "km/h,km / h,kph", 1.609344: "mph,miles per hour"},
	"power":          {1: "watt", 1e3: "kw,kilowatt", 1e6: "mw,megawatt", 1e9: "gw,gigawatt"},
	"apparent power": {1e3: "kva", 1e6: "mva", 1e9: "gva"},
	"energy":         {1e3: "kwh,kilowatt hour", 1e6: "mwh,megawatt hour", 1e9: "gwh,gigawatt hour", 1e12: "twh"},
	"voltage":        {1: "volt", 1e3: "kv,kilovolt"},
	"data":           {1e3: "kb,kilobyte", 1e6: "mb,megabyte", 1e9: "gb,gigabyte", 1e12: "tb,terabyte"},
}

func (v *vocabulary) addMeasures() {
	add := func(spellings string, u unit) {
		u.kind = Measure
		u.name, _, _ = strings.Cut(spellings, ",")
		v.measures[u.name] = u
		for spelling := range strings.SplitSeq(spellings, ",") {
			v.units[spelling] = u
			if len(spelling) > 1 && !v.stop[spelling+"s"] {
				v.units[spelling+"s"] = u
			}
		}
	}
	for dimension, sizes := range measureTable {
		for factor, spellings := range sizes {
			add(spellings, unit{dimension: dimension, factor: factor})
		}
	}
	add("°C,° c,degrees c,degrees celsius,° celsius,celsius", unit{dimension: "temperature", factor: 1})
	add("°F,° f,degrees f,degrees fahrenheit,° fahrenheit,fahrenheit",
		unit{dimension: "temperature", factor: 5.0 / 9, offset: -160.0 / 9})
}

// sameCurrency lets a bare $ stand for any dollar.
func sameCurrency(a, b string) bool {
	return a == b || a == "$" && strings.HasSuffix(b, "$") || b == "$" && strings.HasSuffix(a, "$")
}
