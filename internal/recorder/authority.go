package recorder

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// Each of these names a file of trusted certificates. Node adds its file to its own roots; the others replace theirs.
var bundleVars = []string{nodeBundleVar, "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE", "HTTPLIB2_CA_CERTS"}

const (
	nodeBundleVar = "NODE_EXTRA_CA_CERTS"
	certifiedFor  = 30 * 24 * time.Hour
)

// authority signs certificates for the hosts that one run intercepts. Its key never leaves memory.
type authority struct {
	mu      sync.Mutex
	root    *tls.Certificate
	hosts   map[string]*tls.Certificate
	dir     string
	bundles map[trust]string
}

// trust says what a bundle holds besides the run's own certificate.
type trust struct {
	file              string
	public, onlyLocal bool // add the public roots; leave them out of the file
}

func (t trust) certificates() (content []byte) {
	public := map[string]bool{}
	for root := range bundle.Roots() {
		if public[string(root.Certificate)] = true; t.public && root.Constraint == nil {
			content = append(content, encodeCertificate(root.Certificate)...)
		}
	}
	earlier, _ := os.ReadFile(t.file) // a file that is missing adds nothing
	for block, rest := pem.Decode(earlier); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, "CERTIFICATE") && (!t.onlyLocal || !public[string(block.Bytes)]) {
			content = append(content, pem.EncodeToMemory(block)...)
		}
	}
	return content
}

// bundle returns a file that holds the authority's certificate and others.
func (a *authority) bundle(others trust) (path string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if path, found := a.bundles[others]; found {
		return path, nil
	}
	if a.root == nil {
		root := &x509.Certificate{
			Subject: pkix.Name{CommonName: "holdfast run " + rand.Text()[:8]}, IsCA: true, MaxPathLenZero: true,
			KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		}
		if a.dir, err = os.MkdirTemp("", "holdfast-ca-"); err != nil {
			return "", err
		}
		if a.root, err = certify(root, nil); err != nil {
			return "", err
		}
		a.hosts, a.bundles = map[string]*tls.Certificate{}, map[trust]string{}
	}
	path = filepath.Join(a.dir, fmt.Sprintf("%d.pem", len(a.bundles)))
	if err := os.WriteFile(path, append(encodeCertificate(a.root.Leaf.Raw), others.certificates()...), 0o600); err != nil {
		return "", err
	}
	a.bundles[others] = path
	return path, nil
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func (a *authority) certificateFor(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if known := a.hosts[host]; known != nil {
		return known, nil
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{"holdfast"}}, DNSNames: []string{host},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		leaf.DNSNames, leaf.IPAddresses = nil, []net.IP{ip}
	}
	signed, err := certify(leaf, a.root)
	a.hosts[host] = signed
	return signed, err
}

// certify makes a key, and a certificate for it. With no signer, it signs itself.
func certify(template *x509.Certificate, signer *tls.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter, template.BasicConstraintsValid = time.Now().Add(-time.Hour), time.Now().Add(certifiedFor), true
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

func (a *authority) remove() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return os.RemoveAll(a.dir)
}
