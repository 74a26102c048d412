// Every message, enum and service of the contract.
export * from "./gen/snakepit/v1/arcade_pb.js";
export * from "./gen/snakepit/v1/arcade_service_pb.js";
export * from "./gen/snakepit/v1/common_pb.js";
export * from "./gen/snakepit/v1/feed_service_pb.js";
export * from "./gen/snakepit/v1/game_pb.js";
export * from "./gen/snakepit/v1/game_service_pb.js";
export * from "./gen/snakepit/v1/gateway_service_pb.js";
export * from "./gen/snakepit/v1/leaderboard_service_pb.js";
export * from "./gen/snakepit/v1/match_service_pb.js";
export * from "./gen/snakepit/v1/user_service_pb.js";
