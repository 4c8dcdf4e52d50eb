package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Cents is an amount of money. In JSON it is written in dollars.
type Cents int64

const dollar Cents = 100

// MarshalJSON writes the amount with two decimal places.
func (c Cents) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, "%.2f", float64(c)/float64(dollar)), nil
}

// Rate is what one unit sells for and what it costs us, in whole dollars a year.
type Rate struct {
	Price int `json:"price"`
	Cost  int `json:"cost"`
}

// RateCard prices plans by the seat and add-ons by the account.
type RateCard struct {
	Plans  map[string]Rate `json:"plans"`
	AddOns map[string]Rate `json:"add_ons"`
}

// Line is one row of a quote.
type Line struct {
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`
	Amount   Cents  `json:"amount"`
	cost     Cents
}

//go:embed ratecard.json
var rateCardJSON []byte

func loadRateCard() (card RateCard, err error) {
	if err := json.Unmarshal(rateCardJSON, &card); err != nil {
		return card, fmt.Errorf("reading the rate card: %w", err)
	}
	return card, nil
}

// Price lists a renewal's lines, with any add-on that was asked for. The discount applies to seats, never to add-ons.
func (card RateCard) Price(request Request, asked string) ([]Line, error) {
	plan, sold := card.Plans[request.Plan]
	switch {
	case !sold:
		return nil, fmt.Errorf("there is no %q plan", request.Plan)
	case request.Seats < 1:
		return nil, errors.New("a renewal needs at least one seat")
	case request.Discount < 0 || request.Discount >= 1:
		return nil, errors.New("the discount must be a share from 0 to under 1")
	}
	seats := plan.times(request.Plan, request.Seats)
	lines := []Line{seats}
	if request.Discount > 0 {
		saving := Cents(math.Round(float64(seats.Amount) * request.Discount))
		lines = append(lines, Line{Item: "discount", Quantity: 1, Amount: -saving})
	}
	for _, name := range slices.Sorted(maps.Keys(card.AddOns)) {
		if strings.Contains(strings.ToLower(asked), name) {
			lines = append(lines, card.AddOns[name].times(name, 1))
		}
	}
	return lines, nil
}

func (r Rate) times(item string, quantity int) Line {
	return Line{Item: item, Quantity: quantity, Amount: Cents(r.Price*quantity) * dollar, cost: Cents(r.Cost*quantity) * dollar}
}

// totals returns the price and the share of it that is profit, to four places.
func totals(lines []Line) (total Cents, margin float64) {
	var cost Cents
	for _, line := range lines {
		total += line.Amount
		cost += line.cost
	}
	return total, math.Round(1e4*float64(total-cost)/float64(max(total, 1))) / 1e4
}
