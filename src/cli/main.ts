#!/usr/bin/env node
import "./check-node.mjs";

// An old Node fails on the program as it links it, which for a plain import is before the check.
await import("./program.js");
