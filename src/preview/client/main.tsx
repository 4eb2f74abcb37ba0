import { render } from "preact";
import { followAddress } from "./model/address.js";
import { followServer } from "./model/server.js";
import { runClock } from "./model/transport.js";
import { App } from "./parts/app.js";
import { followKeys } from "./parts/keys.js";

followAddress();
void followServer();
runClock();
followKeys();
render(<App />, document.body);
