package otlp

import (
	"errors"
	"io"
	"net/http"
	"net/url"
)

const (
	// A gRPC exporter drops the path of its address, so the token also goes in a header.
	tokenHeader = "holdfast-source"
	exportSpans = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
	// A message starts with a flag for compression and four bytes of length.
	messagePrefix = 5
)

// serveGRPC answers the one method that OTLP has. Some apps build a gRPC exporter whatever the protocol variable says.
func (r *Receiver) serveGRPC(w http.ResponseWriter, request *http.Request) {
	var err error
	if source := r.source(request.Header.Get(tokenHeader)); source != nil && request.URL.Path == exportSpans {
		err = source.receiveMessage(request.Body)
	} else if request.URL.Path == exportSpans {
		err = errors.New("the " + tokenHeader + " header names no running process")
	}
	w.Header().Set("Content-Type", "application/grpc")
	if err != nil {
		const invalidArgument = "3"
		w.Header().Set("Grpc-Status", invalidArgument)
		w.Header().Set("Grpc-Message", url.PathEscape(err.Error()))
		return
	}
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	_, _ = w.Write(make([]byte, messagePrefix))
}

func (s *Source) receiveMessage(body io.ReadCloser) error {
	var prefix [messagePrefix]byte
	if _, err := io.ReadFull(body, prefix[:]); err != nil {
		return err
	}
	content, err := unpack(body, prefix[0] == 1, maxRequest)
	if err != nil {
		return err
	}
	spans, err := DecodeProtobuf(content)
	s.deliver(spans)
	return err
}
