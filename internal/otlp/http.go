package otlp

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
)

// ReadRequest decodes the spans of an OTLP/HTTP request. It reads the body as Body does.
func ReadRequest(request *http.Request, limit int64) ([]Span, error) {
	content, err := Body(request, limit)
	if err != nil {
		return nil, err
	} else if isJSON(request) {
		return DecodeJSON(content)
	}
	return DecodeProtobuf(content)
}

// Acknowledge tells an exporter, in its own encoding, that all it sent was taken.
func Acknowledge(w http.ResponseWriter, request *http.Request) {
	mediaType, reply := "application/x-protobuf", ""
	if isJSON(request) {
		mediaType, reply = "application/json", "{}"
	}
	w.Header().Set("Content-Type", mediaType)
	_, _ = io.WriteString(w, reply)
}

func isJSON(request *http.Request) bool {
	return strings.HasPrefix(request.Header.Get("Content-Type"), "application/json")
}

// Body reads a request's body, which may be gzipped. One that unpacks to over limit bytes is an *http.MaxBytesError.
func Body(request *http.Request, limit int64) ([]byte, error) {
	return unpack(request.Body, request.Header.Get("Content-Encoding") == "gzip", limit)
}

func unpack(body io.ReadCloser, gzipped bool, limit int64) (content []byte, err error) {
	if gzipped {
		if body, err = gzip.NewReader(body); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(http.MaxBytesReader(nil, body, limit))
}
