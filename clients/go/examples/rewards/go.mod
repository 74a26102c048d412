module snakepit/examples/rewards

go 1.26.0

require (
	github.com/ncruces/go-sqlite3 v0.38.0
	google.golang.org/protobuf v1.36.12
	snakepit v0.0.0
)

require (
	github.com/ncruces/go-sqlite3-wasm/v6 v6.7.35401 // indirect
	github.com/ncruces/julianday v1.0.0 // indirect
	golang.org/x/net v0.60.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20260921155816-b14227669459 // indirect
	google.golang.org/grpc v1.86.0 // indirect
)

replace snakepit => ../..
