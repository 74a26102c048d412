// This file reads the details that the server attaches to a failed call.

package snakepit

import (
	"cmp"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "snakepit/gen/snakepit/v1"
)

const (
	errorDomain  = "snakepit"
	reasonPrefix = "ERROR_REASON_"
)

// Reason says why a call failed. It is ERROR_REASON_UNSPECIFIED if the server gave no reason, as
// when it was never reached, or gave one that is newer than this client.
func Reason(err error) pb.ErrorReason {
	return pb.ErrorReason(pb.ErrorReason_value[reasonPrefix+errorInfo(err).GetReason()])
}

// ErrorMetadata gives the facts that go with a reason, such as the game_id of ALREADY_SEATED.
func ErrorMetadata(err error) map[string]string {
	return errorInfo(err).GetMetadata()
}

func errorInfo(err error) *errdetails.ErrorInfo {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == errorDomain {
			return info
		}
	}
	return nil
}

// FieldViolations lists the fields at fault in an InvalidArgument error.
func FieldViolations(err error) []*errdetails.BadRequest_FieldViolation {
	for _, detail := range status.Convert(err).Details() {
		if bad, ok := detail.(*errdetails.BadRequest); ok {
			return bad.FieldViolations
		}
	}
	return nil
}

// statusOf gives a multiplexed call's failure as the error of a plain call.
func statusOf(failure *pb.CallError) error {
	code := cmp.Or(codes.Code(failure.GetCode()), codes.Unknown)
	reason := strings.TrimPrefix(failure.GetReason().String(), reasonPrefix)
	info := &errdetails.ErrorInfo{Domain: errorDomain, Reason: reason, Metadata: failure.GetMetadata()}
	detailed, err := status.New(code, failure.GetMessage()).WithDetails(info)
	return cmp.Or(err, detailed.Err())
}
