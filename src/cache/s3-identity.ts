/** Finds the credentials for S3: the keys in the environment, or else a profile or a role that AWS's packages find. */

import { systemCode } from "../diagnostics/failure.js";
import { type AwsProfile, regionOf, variablesOf } from "./s3-access.js";
import { importIfInstalled } from "./s3-packages.js";
import { TooSlow, withTimeLimit } from "./time-limit.js";

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface S3Identity {
  profile: AwsProfile;
  /** Call this before each request, since a role's credentials expire. */
  credentials(): Promise<Credentials>;
  /** Makes the next call of `credentials` look them up again. */
  forget(): void;
}

const LOOK_UP_SECONDS = 15;
const NO_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must both be set";
const INSTALL = "npm install @aws-sdk/credential-provider-node @smithy/core";
/** AWS's messages can quote a command and its output, secrets included. So they are only matched, and never printed. */
const CAUSES: [RegExp, string][] = [
  [/\bsso\b/i, "the profile's single sign-on is missing or has expired, so run aws sso login"],
  [/multi-factor/, "the profile asks for an MFA code, which a build cannot give"],
  [/^(AccessDenied|ExpiredToken|InvalidClientTokenId|InvalidIdentityToken)/, "AWS refused the role"],
  [/from any providers/, "no profile or role gives any, so check AWS_PROFILE"],
];
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

export async function s3Identity(): Promise<S3Identity> {
  const variable = variablesOf(process.env);
  const [accessKeyId, secretAccessKey] = [variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY")];
  if (!accessKeyId && !secretAccessKey) return awsIdentity();
  // Setting only one of the two keys is a mistake. Falling back to a profile would sign as somebody else.
  if (!accessKeyId || !secretAccessKey) throw new Error(NO_KEYS);
  const keys = { accessKeyId, secretAccessKey, sessionToken: variable("AWS_SESSION_TOKEN") };
  return { profile: {}, credentials: async () => keys, forget() {} };
}

async function awsIdentity(): Promise<S3Identity> {
  const packages = await importIfInstalled(() =>
    Promise.all([import("@aws-sdk/credential-provider-node"), import("@smithy/core/config")]),
  );
  if (!packages) throw new Error(`${NO_KEYS}. To use a profile or a role instead, run ${INSTALL}`);
  const [{ defaultProvider }, config] = packages;
  const profile = await profileOf(config);
  // A request that hung would keep the program from ending.
  const requestHandler = { requestTimeout: (LOOK_UP_SECONDS * 1000) / 3, throwOnRequestTimeout: true };
  const clientConfig = { requestHandler, region: regionOf(process.env, profile) };
  const newProvider = () => defaultProvider({ ignoreCache: true, logger: SILENT, clientConfig });
  let provider: ReturnType<typeof newProvider> | undefined;
  return {
    profile,
    async credentials() {
      provider ??= newProvider();
      const asked = provider;
      try {
        const { accessKeyId, secretAccessKey, sessionToken } = (await withTimeLimit(LOOK_UP_SECONDS, () => asked()))
          .result;
        return { accessKeyId, secretAccessKey, sessionToken };
      } catch (thrown) {
        if (provider === asked) provider = undefined;
        throw new Error(`no AWS credentials were found: ${causeOf(thrown as Error)}`);
      }
    },
    forget() {
      provider = undefined;
    },
  };
}

async function profileOf(config: typeof import("@smithy/core/config")): Promise<AwsProfile> {
  const sections = await config.parseKnownFiles({ ignoreCache: true });
  const { region, services, endpoint_url } = sections[config.getProfileName({})] ?? {};
  return { region, endpoint: sections[`services.${services}`]?.["s3.endpoint_url"] ?? endpoint_url };
}

function causeOf(thrown: Error): string {
  if (thrown instanceof TooSlow) return `the profile or role did not answer within ${LOOK_UP_SECONDS} s`;
  const known = CAUSES.find(([pattern]) => pattern.test(`${thrown.name} ${thrown.message}`));
  return known?.[1] ?? `the profile or role failed with ${systemCode(thrown)?.match(/^E[A-Z_]+$/) ?? "an error"}`;
}
