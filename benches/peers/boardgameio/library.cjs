// The package's entry points are folders, which Node's `import` refuses and `require` takes.

exports.client = require("boardgame.io/client");
exports.core = require("boardgame.io/core");
exports.multiplayer = require("boardgame.io/multiplayer");
