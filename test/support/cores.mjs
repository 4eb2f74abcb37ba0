// Shows a build only CLIPWRIGHT_TEST_CORES cores, and so sets how many Blenders it runs when a test does not say.
// On the tests' small characters a second Blender saves no time, and it takes a second from the other tests.
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";

const { availableParallelism } = os;
os.availableParallelism = () => Number(process.env.CLIPWRIGHT_TEST_CORES) || availableParallelism();
syncBuiltinESMExports();
