/** The settings of an AWS profile that say where a bucket is. */
export interface AwsProfile {
  region?: string;
  endpoint?: string;
}

export interface S3Access {
  /** The URL of the bucket and prefix, ending in a slash. */
  baseUrl: string;
  region: string;
}

/** The standard AWS variables win over the profile. No error quotes a variable, as it may hold a secret by mistake. */
export function s3Access(location: string, environment: NodeJS.ProcessEnv, profile: AwsProfile = {}): S3Access {
  const variable = variablesOf(environment);
  const region = regionOf(environment, profile);
  const [bucket, ...prefix] = location.slice("s3://".length).split("/").filter(Boolean);
  const endpoint = variable("AWS_ENDPOINT_URL_S3") ?? variable("AWS_ENDPOINT_URL") ?? profile.endpoint;
  const bucketUrl = endpoint ? `${endpointUrl(endpoint)}/${bucket}` : amazonUrl(bucket, region);
  const baseUrl = [bucketUrl, ...prefix.map(encodeURIComponent), ""].join("/");
  return { baseUrl, region };
}

export function regionOf(environment: NodeJS.ProcessEnv, profile: AwsProfile): string {
  const variable = variablesOf(environment);
  const region = variable("AWS_REGION") ?? variable("AWS_DEFAULT_REGION") ?? profile.region ?? "us-east-1";
  if (!/^[\w-]+$/.test(region)) throw new Error("AWS_REGION, or the profile's region, is not the name of a region");
  return region;
}

/** An empty variable counts as unset. */
export function variablesOf(environment: NodeJS.ProcessEnv): (name: string) => string | undefined {
  return (name) => environment[name]?.trim() || undefined;
}

function endpointUrl(text: string): string {
  if (!/^https?:\/\/[^@?#]+$/i.test(text) || !URL.canParse(text))
    throw new Error("the AWS endpoint must be an http or https URL with no user, password or query");
  return new URL(text).href.replace(/\/+$/, "");
}

function amazonUrl(bucket: string, region: string): string {
  const host = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  // Amazon's certificate does not cover a bucket name with dots, so such a name goes in the path.
  return bucket.includes(".") ? `https://${host}/${bucket}` : `https://${bucket}.${host}`;
}
