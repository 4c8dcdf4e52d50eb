package web

import (
	"fmt"
	"html"
	"html/template"
	"maps"
	"net/http"
	"net/url"
)

// link is an address on this server, already escaped.
type link string

// address joins a path to pairs of names and values. An empty value is left out.
func address(path string, pairs ...any) link { return amended(path, url.Values{}, pairs) }

// here is a request's own address with some values changed.
func here(r *http.Request, pairs ...any) link {
	return amended(r.URL.Path, maps.Clone(r.URL.Query()), pairs)
}

func amended(path string, query url.Values, pairs []any) link {
	for i := 0; i < len(pairs); i += 2 {
		name, value := pairs[i].(string), fmt.Sprint(pairs[i+1])
		if query.Set(name, value); value == "" {
			query.Del(name)
		}
	}
	return link((&url.URL{Path: path, RawQuery: query.Encode()}).String())
}

// runLink leads to a run, or to one of the pages under it.
func runLink(id, under string, pairs ...any) link {
	if under != "" {
		under = "/" + under
	}
	return address("/runs/"+id+under, pairs...)
}

// href writes a link as an attribute, so that a report that stands alone can leave every one out.
func href(to link) template.HTMLAttr {
	if to == "" {
		return ""
	}
	return template.HTMLAttr(`href="` + html.EscapeString(string(to)) + `"`)
}

// pager is one page of a long list.
type pager struct {
	First, Last, Total int // from 1
	Previous, Next     link
}

func paged[T any](r *http.Request, all []T, size int) ([]T, pager) {
	at := min(max(number(r, "page"), 1), max(1, (len(all)+size-1)/size))
	first, end := (at-1)*size, min(at*size, len(all))
	p := pager{First: first + 1, Last: end, Total: len(all)}
	if at > 1 {
		p.Previous = here(r, "page", at-1)
	}
	if end < len(all) {
		p.Next = here(r, "page", at+1)
	}
	return all[first:end], p
}

// head is the start of a long list, for where there are no further pages.
func head[T any](all []T, size int) ([]T, pager) {
	end := min(size, len(all))
	return all[:end], pager{First: 1, Last: end, Total: len(all)}
}
