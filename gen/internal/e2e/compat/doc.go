// Package compat holds today's code to what scripts/record-release has frozen of each release.
package compat
