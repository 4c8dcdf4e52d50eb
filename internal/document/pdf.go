package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"holdfast/internal/record"
)

const (
	maxPDFPages = 10_000
	// pdfMemoryPages is 1 GiB in WebAssembly's pages.
	pdfMemoryPages = 1 << 14
	// pdfCacheVersion changes whenever pdfPage, or what is extracted into it, does.
	pdfCacheVersion = "pdf-text-1-"
)

// pdfPage is the text of one page with its positions, which is what the cache keeps.
type pdfPage struct {
	Lines    []pdfLine `json:"lines"`
	Pictures int       `json:"pictures,omitzero"`
	Lost     string    `json:"lost,omitzero"` // why its text could not be read
}

func readPDF(content []byte, cache record.Cache) (*Document, error) {
	key := pdfCacheVersion + record.Hash(content)
	var pages []pdfPage
	if cache != nil {
		if kept, found := cache.Load(key); found && record.Unmarshal(kept, &pages) == nil {
			return layOutPDF(pages), nil
		}
	}
	pages, err := extractPDF(content)
	if err != nil {
		return nil, err
	}
	if cache != nil {
		cache.Save(key, []byte(record.ValueOf(pages)))
	}
	return layOutPDF(pages), nil
}

// pdfEngine starts PDFium, which runs as WebAssembly with no access to files. Compiling it takes seconds, so the
// machine code is kept in the user's cache folder when there is one.
var pdfEngine = sync.OnceValues(func() (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(pdfMemoryPages).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if dir, err := os.UserCacheDir(); err == nil {
		if compiled, err := wazero.NewCompilationCacheWithDir(filepath.Join(dir, "holdfast", "pdfium")); err == nil {
			config = config.WithCompilationCache(compiled)
		}
	}
	workers := runtime.GOMAXPROCS(0)
	return webassembly.Init(webassembly.Config{
		MaxIdle: workers, MaxTotal: workers, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
})

func extractPDF(content []byte) ([]pdfPage, error) {
	pool, err := pdfEngine()
	if err != nil {
		return nil, fmt.Errorf("the PDF reader did not start: %w", err)
	}
	engine, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return nil, fmt.Errorf("the PDF reader did not start: %w", err)
	}
	defer func() { _ = engine.Close() }()
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &content})
	if errors.Is(err, pdferrors.ErrPassword) {
		return nil, errors.New("it has a password: save a copy without one")
	} else if err != nil {
		return nil, errors.New("it is not a whole PDF file: save or download it again")
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	if count.PageCount > maxPDFPages {
		return nil, fmt.Errorf("it has %d pages, and the limit is %d: split it", count.PageCount, maxPDFPages)
	}
	pages := make([]pdfPage, count.PageCount)
	for i := range pages {
		if pages[i], err = extractPage(engine, requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}); err != nil {
			return nil, fmt.Errorf("page %d is damaged (%s): save or download it again", i+1, record.Clip(err.Error(), 80))
		}
	}
	return pages, nil
}

// A page that is mostly one picture, with no more text than a stamp or a page number, is a scan.
const (
	scanShare  = 0.5
	stampChars = 100
	// outlinedObjects is how many shapes suggest that a page with no text has had its letters turned into outlines.
	outlinedObjects = 20
)

func extractPage(engine pdfium.Pdfium, page requests.Page) (pdfPage, error) {
	text, err := engine.GetPageTextStructured(&requests.GetPageTextStructured{Page: page, Mode: requests.GetPageTextStructuredModeChars})
	if err != nil {
		return pdfPage{}, err
	}
	drawn, err := surveyPage(engine, page)
	if err != nil {
		return pdfPage{}, err
	}
	extracted := pdfPage{Lines: pdfLines(text.Chars), Pictures: drawn.pictures}
	switch {
	case len(extracted.Lines) == 0 && (drawn.pictures > 0 || drawn.forms > 0 || drawn.objects > outlinedObjects),
		len(text.Chars) < stampChars && drawn.pictureShare > scanShare:
		extracted.Lost, extracted.Pictures = scannedPage, 0
	case isGarbled(text.Chars):
		extracted.Lost, extracted.Lines = garbledPage, nil
	}
	return extracted, nil
}

// pageSurvey counts what is drawn on a page.
type pageSurvey struct {
	objects, pictures, forms int
	pictureShare             float64 // of the page's area
}

func surveyPage(engine pdfium.Pdfium, page requests.Page) (pageSurvey, error) {
	count, countErr := engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	size, sizeErr := engine.GetPageSize(&requests.GetPageSize{Page: page})
	if err := errors.Join(countErr, sizeErr); err != nil {
		return pageSurvey{}, err
	}
	survey := pageSurvey{objects: count.Count}
	for i := range count.Count {
		object, err := engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return survey, err
		}
		kind, err := engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil {
			return survey, err
		}
		switch kind.Type {
		case enums.FPDF_PAGEOBJ_FORM:
			survey.forms++
		case enums.FPDF_PAGEOBJ_IMAGE:
			box, err := engine.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
			if err != nil {
				return survey, err
			}
			survey.pictures++
			survey.pictureShare += math.Abs(float64((box.Right-box.Left)*(box.Top-box.Bottom))) / (size.Width * size.Height)
		}
	}
	return survey, nil
}
