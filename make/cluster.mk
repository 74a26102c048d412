# The cluster's tests. Each starts a PostgreSQL of its own in a temporary folder, and stops it again.

.PHONY: check-cluster
check: check-cluster

# They mostly wait for leases to run out, so more of them run at once than there are cores.
check-cluster:
	cargo clippy --locked --test cluster --bench cluster -- -D warnings
	cargo test --locked --test cluster -- --test-threads 4
	cargo test --locked --bench cluster
