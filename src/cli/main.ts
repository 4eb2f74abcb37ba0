#!/usr/bin/env node
import "./check-node.mjs";

// The import is dynamic because an old Node fails while linking the program. With a static import, that would happen
// before the version check runs.
await import("./program.js");
