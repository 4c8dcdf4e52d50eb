package personal

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func TestPersonalDataIsReplaced(t *testing.T) {
	for kind, written := range map[string]string{
		"email": "jo@mail.test|Jo.O'Neill+shop@sub.mail.test|josé@münchen.test|jo%40mail.test|jo [at] mail [dot] test|jo(at)mail.test|" +
			`jo dot ash at mail dot test|jo @ mail.test|jo＠mail.test|jo&#64;mail.test|jo\u0040mail.test|jo\_ash\@mail.test`,
		"card": "4111 1111 1111 1111|4111-1111-1111-1111|4111111111111111|378282246310005|3782 822463 10005|1234 5678 9012 3456|5555.5555.5555.4444|" +
			"4111  1111  1111  1111|4111\n1111\n1111\n1111|4111 - 1111 - 1111 - 1111|4111_1111_1111_1111|4111+1111+1111+1111|4111%201111%201111%201111|" +
			"3782 8224 6310 005|2223003122003222|30569309025904|4222222222222",
		"phone": "+44 7700 900123|+44 (0)20 7946 0958|+1 (415) 555-0132|+14155550132|+33 1 99 00 12 34|(+49) 30 23125 123|(415) 555-0132|415-555-0132|" +
			"415.555.0132|1-800-555-0132|4155550132|555-0132|07700 900123|07700900123|020 7946 0958|(020) 7946 0958|01 99 00 12 34|030/23125123|0044 7700 900123|+1-555-0132|" +
			"030 231251|98765 43210|(11) 91234-5678|138 0013 8000|０９０-１２３４-５６７８|%2B14155550132|447700900123|44 7700 900123|415 - 555 - 0132|415/555-0132|123-456-7890",
	} {
		for value := range strings.SplitSeq(written, "|") {
			for _, around := range []string{"%s", "It is %s.", "Order 12: %s, thanks", "(%s)", "a\n%s\nb", "联系%s谢谢"} {
				if kind == "email" && strings.HasPrefix(around, "联") {
					continue
				}
				got, want := new(Redactor).Text(fmt.Sprintf(around, value)), fmt.Sprintf(around, "["+kind+"-1]")
				if got != want {
					t.Errorf("%s: got %q, want %q", value, got, want)
				}
			}
		}
	}
}

func TestOtherNumbersStay(t *testing.T) {
	for text := range strings.SplitSeq("2026-03-04 10:30|03.04.2026 10:30|03-04-2026 1030|2026-03-04T10:30:00+01:00|$4155550132|£1,234,567.89|1 234 567|+1234567.89|"+
		"order 4155550132|Invoice no. 0123456789|ORD-415-555-0132|550e8400-e29b-41d4-a716-446655440000|1773140000|1773140000000|192.168.100.200|"+
		"0.0123456789|2023 2024 2025 2026|100-2000|call on 2026-03-04|3.14159265358979|@handle|a@b|0000012345|"+
		"SKU 123-456-7890|icon@2x.png|git@host.test:team/app.git|+51.507351 -0.127758|mobile revenue was 12345678|200 300 4000|60000 70000|20260102103001|"+
		"4155550132 EUR|orderId: 4155550132|salesOrderNumber: 4500012345|1000 2000 3000 4000|look at this dot", "|") {
		if got := new(Redactor).Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestWordsAroundANumberDoNotHideIt(t *testing.T) {
	for given, want := range map[string]string{
		`"call anytime: 07700 900123"`:              `"call anytime: [phone-1]"`,
		`"the phone on my account is 07700900123"`:  `"the phone on my account is [phone-1]"`,
		`"612 345 678 is my number"`:                `"[phone-1] is my number"`,
		`"020 7946 0958 020 7946 0959"`:             `"[phone-1] [phone-2]"`,
		`"phone 415-555-0132, case 12345678"`:       `"phone [phone-1], case 12345678"`,
		`"my phone broke, order 4155550132"`:        `"my phone broke, order 4155550132"`,
		`"07700900123ext4"`:                         `"[phone-1]ext4"`,
		`"log: a\\n4111111111111111"`:               `"log: a\\n[card-1]"`,
		`{"type":"phone","value":"07700900123"}`:    `{"type":"phone","value":"[phone-1]"}`,
		`{"value":4155550132,"valid":"4155550132"}`: `{"value":4155550132,"valid":"[phone-1]"}`,
	} {
		if got := new(Redactor).Value(record.Value(given)); string(got) != want {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestJSONKeepsItsShapeAndEachValueItsName(t *testing.T) {
	const given = `{"phone":23125123,"order_id":4155550132,"pay":4111111111111111,"a@x.test":["A@x.test","b@x.test\nbye"],"inner":"{\"mobile\": 7700900123}","n":1.50}`
	const want = `{"phone":"[phone-1]","order_id":4155550132,"pay":"[card-1]","[email-1]":["[email-1]","[email-2]\nbye"],"inner":"{\"mobile\":\"[phone-2]\"}","n":1.50}`
	if got := new(Redactor).Value(given); got != want {
		t.Errorf("got %s", got)
	}
}

func TestNeighbouringNumbersHideNothing(t *testing.T) {
	values := []string{"4111 1111 1111 1111", "415-555-0132", "+44 7700 900123", "jo@mail.test"}
	testkit.Property(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(values), rapid.StringMatching(`[1-9][0-9]{0,2}|12/26|and`)), 1, 6).Draw(t, "parts")
		got := new(Redactor).Text(strings.Join(parts, rapid.SampledFrom([]string{" ", ", ", "; ", "\t"}).Draw(t, "between")))
		for _, value := range values {
			if strings.Contains(got, value) {
				t.Fatalf("got %q", got)
			}
		}
	})
}

func FuzzValue(f *testing.F) {
	f.Add(`{"tel":"+44 7700 900123","to":["jo@mail.test",4111111111111111]}`)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := record.ParseValue([]byte(text))
		if err != nil {
			value = record.String(text)
		}
		if _, err := record.ParseValue([]byte(new(Redactor).Value(value))); err != nil {
			t.Fatal(err)
		}
	})
}
