import type { S3Identity } from "./s3-identity.js";

export interface S3Access {
  /** Of the bucket and prefix, ending in a slash. */
  baseUrl: string;
  region: string;
}

/** The standard AWS variables win over the profile. No error quotes one, as it may hold a secret by mistake. */
export function s3Access(
  location: string,
  environment: NodeJS.ProcessEnv,
  profile: S3Identity["profile"] = {},
): S3Access {
  const variable = (name: string): string | undefined => environment[name]?.trim() || undefined;
  const region = variable("AWS_REGION") ?? variable("AWS_DEFAULT_REGION") ?? profile.region ?? "us-east-1";
  if (!/^[\w-]+$/.test(region)) throw new Error("AWS_REGION, or the profile's region, is not the name of a region");

  const [bucket, ...prefix] = location.slice("s3://".length).split("/").filter(Boolean);
  const endpoint = variable("AWS_ENDPOINT_URL_S3") ?? variable("AWS_ENDPOINT_URL") ?? profile.endpoint;
  const bucketUrl = endpoint ? `${endpointUrl(endpoint)}/${bucket}` : amazonUrl(bucket, region);
  const baseUrl = [bucketUrl, ...prefix.map(encodeURIComponent), ""].join("/");
  return { baseUrl, region };
}

function endpointUrl(text: string): string {
  if (!/^https?:\/\/[^@?#]+$/i.test(text) || !URL.canParse(text))
    throw new Error("the AWS endpoint must be an http or https URL with no user, password or query");
  return new URL(text).href.replace(/\/+$/, "");
}

function amazonUrl(bucket: string, region: string): string {
  const host = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  // Amazon's certificate does not cover a name with dots.
  return bucket.includes(".") ? `https://${host}/${bucket}` : `https://${bucket}.${host}`;
}
