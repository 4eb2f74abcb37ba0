import { join } from "node:path";
import { REPO } from "./blender.js";

export type Environment = Record<string, string | undefined>;

/**
 * An environment in which AWS's packages find nothing of the machine's own, and reach nothing but `origin`.
 * Their files are `config` and `credentials` in `folder`, which by default does not exist.
 */
export function awsIsolation(origin: string, folder = join(REPO, "test/fixtures/no-aws-files")): Environment {
  const inherited = Object.keys(process.env).filter((name) => name.startsWith("AWS_"));
  const services = ["", "_S3", "_STS", "_SSO", "_SSO_OIDC", "_SIGNIN"];
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    ...Object.fromEntries(services.map((service) => [`AWS_ENDPOINT_URL${service}`, origin])),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_EC2_METADATA_SERVICE_ENDPOINT: origin,
    AWS_CONFIG_FILE: join(folder, "config"),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, "credentials"),
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  };
}
