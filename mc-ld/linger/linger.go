// Package linger lets a process end without waiting for the kernel to clean up after it.
//
// Whoever waits for a process also waits while its address space is torn down, and whoever drops the last reference
// to a file waits while its pages are freed. After a large link the two take a fifth as long as the link did.
// So a second task that shares the address space outlives the process by a moment, and both fall to it.
// It runs no Go code and does nothing else: the output is complete and closed before it starts.
package linger
