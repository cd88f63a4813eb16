// Package e2e and the packages below it hold every test that generates kernels and runs them.
//
// The packages in testdata compile only with their generated files, which are not
// committed. The tests of this package generate those, then vet and test the packages.
package e2e
