// Package command runs the kerngen command through the scripts in testdata.
package command
