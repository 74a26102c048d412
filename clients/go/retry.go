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
	// An error that is not a gRPC status comes from the caller's interceptor, and is not retried.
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
func isTransient(err error) bool { return isBroken(err) || isAtLimit(err) }

func isAtLimit(err error) bool { return Reason(err) == pb.ErrorReason_ERROR_REASON_LIMIT_REACHED }

// checkEncoding finds text that is not UTF-8. gRPC reports that as Internal, like a broken stream,
// which would be retried. This error is Internal too, but has an ErrorInfo, and so is final.
func checkEncoding(request any) error {
	message, _ := request.(proto.Message)
	if _, err := proto.Marshal(message); err != nil {
		return statusOf(&pb.CallError{Code: int32(codes.Internal), Message: "snakepit: cannot encode the request: " + err.Error()})
	}
	return nil
}

// bestCause picks the failure to report if the time runs out: the last Unavailable, or else the last.
func bestCause(earlier, later error) error {
	if later == nil || (status.Code(earlier) == codes.Unavailable && status.Code(later) != codes.Unavailable) {
		return earlier
	}
	return later
}

// contextError is the error of a call whose context has ended. Cause is its bestCause, or nil.
func contextError(ctx context.Context, cause error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return timeoutError(cause)
	}
	return status.FromContextError(ctx.Err()).Err()
}

func timeoutError(cause error) error {
	switch {
	case cause == nil:
		return status.FromContextError(context.DeadlineExceeded).Err()
	case status.Code(cause) == codes.Unavailable:
		return cause
	default:
		return status.Errorf(codes.DeadlineExceeded, "%v, after: %s", context.DeadlineExceeded, status.Convert(cause).Message())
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
