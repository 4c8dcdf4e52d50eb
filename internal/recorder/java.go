package recorder

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"software.sslmate.com/src/go-pkcs12"
)

const javaOptionsVar = "JAVA_TOOL_OPTIONS"

// addJavaOptions does for the JVM what the proxy and certificate variables do for others. Its clients send no proxy
// password unless the app supplies one, so the line gets a proxy port of its own.
func (l *Line) addJavaOptions(localTools bool) error {
	store, err := l.recorder.authority.javaStore(l.changes["SSL_CERT_FILE"])
	if err != nil {
		return err
	}
	address, err := listen(l.life, func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodConnect && !request.URL.IsAbs() {
			writeDeclined(w, "this port is a proxy")
			return
		}
		l.serveProxy(w, request)
	})
	if err != nil {
		return err
	}
	// Java exempts this machine unless the list is empty.
	direct := "localhost"
	if localTools {
		direct = ""
	}
	host, port := splitHost(address)
	l.changes[javaOptionsVar] = strings.TrimSpace(fmt.Sprintf(
		`%s -Dhttp.proxyHost=%[2]s -Dhttp.proxyPort=%[3]s -Dhttps.proxyHost=%[2]s -Dhttps.proxyPort=%[3]s -Dhttp.nonProxyHosts=%s `+
			`-Djavax.net.ssl.trustStore="%s" -Djavax.net.ssl.trustStoreType=PKCS12`, l.env[javaOptionsVar], host, port, direct, store))
	return nil
}

// javaStore returns a file with a bundle's certificates, in the form that Java reads.
func (a *authority) javaStore(bundle string) (path string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	path = bundle + ".p12"
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	content, unread := os.ReadFile(bundle)
	var entries []pkcs12.TrustStoreEntry
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			entries = append(entries, pkcs12.TrustStoreEntry{Cert: certificate, FriendlyName: strconv.Itoa(len(entries))})
		}
	}
	store, err := pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
	if err = errors.Join(unread, err); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, store, 0o600)
}
