// Package report holds the parts of a report's page.
package report

import _ "embed"

// Page is an html/template, into which Style and Script go unchanged.
var (
	//go:embed page.html
	Page string
	//go:embed page.css
	Style string
	//go:embed page.js
	Script string
)
