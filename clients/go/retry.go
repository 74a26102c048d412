// This file decides which attempts may be made again, how soon, and what to report on giving up.

package snakepit

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	pb "snakepit/gen/snakepit/v1"
)

// isIdempotent reports whether the contract gives "/service/method" an idempotency_level.
func isIdempotent(fullMethod string) bool {
	name := strings.ReplaceAll(strings.TrimPrefix(fullMethod, "/"), "/", ".")
	method, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		return false
	}
	options, _ := method.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel() != descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
}

// isBroken tells an attempt that failed on the way from one that the server has answered.
func isBroken(err error) bool {
	// An error that is no status is an interceptor's own.
	failure, isStatus := status.FromError(err)
	switch failure.Code() {
	case codes.Unavailable:
		return true
	// This is how gRPC reports a reset stream, lost trailers, and a proxy's error or timeout.
	case codes.Unknown, codes.Internal, codes.Canceled, codes.DeadlineExceeded:
		return isStatus && errorInfo(err) == nil
	default:
		return false
	}
}

// isTransient reports whether a stream that ended with err should be opened again.
func isTransient(err error) bool {
	return isBroken(err) || Reason(err) == pb.ErrorReason_ERROR_REASON_LIMIT_REACHED
}

// checkEncoding finds text that is not UTF-8, which gRPC reports as it does a break. Its error
// has gRPC's code for that, and counts as an answer.
func checkEncoding(request any) error {
	message, _ := request.(proto.Message)
	if _, err := proto.Marshal(message); err != nil {
		return statusOf(&pb.CallError{Code: int32(codes.Internal), Message: "snakepit: cannot encode the request: " + err.Error()})
	}
	return nil
}

// clearer picks the break that better explains why a call's time ran out.
func clearer(earlier, later error) error {
	if later == nil || (status.Code(earlier) == codes.Unavailable && status.Code(later) != codes.Unavailable) {
		return earlier
	}
	return later
}

// givenUp is the error of a call whose context has ended, perhaps after a break.
func givenUp(ctx context.Context, cause error) error {
	switch {
	case cause == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded):
		return status.FromContextError(ctx.Err()).Err()
	case status.Code(cause) == codes.Unavailable:
		return cause
	default:
		return status.Errorf(codes.DeadlineExceeded, "%v, after: %s", ctx.Err(), status.Convert(cause).Message())
	}
}

const (
	firstDelay   = 50 * time.Millisecond
	longestDelay = time.Second
)

// backoff makes the growing, jittered pauses between attempts.
type backoff struct{ delay time.Duration }

func (b *backoff) next() time.Duration {
	b.delay = min(max(2*b.delay, firstDelay), longestDelay)
	return b.delay/2 + rand.N(b.delay/2)
}

// wait returns true when the next attempt is due, or false once ctx has ended.
func (b *backoff) wait(ctx context.Context) bool {
	select {
	case <-time.After(b.next()):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
