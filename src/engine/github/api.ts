import { Refusal } from '../system/errors';
import { RecentMap } from '../system/recent';
import { gh, type GhAccess } from './gh';

const PAGE_SIZE = 100;
const MAX_PAGES = 30;
const ALLOW_COLOURS = '--allow-escape-sequences';
/** GitHub's advice for a secondary limit that names no time. */
const DEFAULT_WAIT_MS = 60_000;

/** GitHub answered with an error. `status` is 0 if it did not answer at all. */
export class GitHubError extends Refusal {
  constructor(
    readonly status: number,
    reason: string,
    /** For a rate limit: how long to send nothing. */
    readonly waitMs: number | null = null,
  ) {
    super(reason);
  }
}

/**
 * What `request` gives, or `null` if the thing is gone or the user may not do that to it, so that
 * asking again would not help.
 */
export function unlessRefused<T>(request: Promise<T>): Promise<T | null> {
  return request.catch((error: unknown) => {
    const isFinal = error instanceof GitHubError && error.waitMs === null;
    if (isFinal && [403, 404, 410, 422].includes(error.status)) return null;
    throw error;
  });
}

interface Response {
  readonly status: number;
  readonly headers: ReadonlyMap<string, string>;
  readonly body: string;
}

/** The API of the repository that one pull request is in, through the user's `gh`. */
export class GitHubApi {
  readonly owner: string;
  readonly repository: string;
  readonly number: number;
  private readonly host: string;
  /** An answer that has not changed does not count against the rate limit. */
  private readonly cache = new RecentMap<Response>(200);

  constructor(
    readonly url: string,
    private readonly access: () => GhAccess,
  ) {
    const { host, pathname } = new URL(url);
    const [, owner = '', repository = '', , number] = pathname.split('/');
    [this.host, this.owner, this.repository] = [host, owner, repository];
    this.number = Number(number);
  }

  /** `path` starts below the repository, as in `pulls/7`. */
  async get<T>(path: string): Promise<T> {
    return JSON.parse((await this.cached(path)).body) as T;
  }

  /** All the pages of a list. Some endpoints wrap theirs in an object, under `key`. */
  async list<T>(path: string, key?: string): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const answer = await this.get<Record<string, T[]> & T[]>(
        `${path}?per_page=${PAGE_SIZE}&page=${page}`,
      );
      const found = (key === undefined ? answer : answer[key]) ?? [];
      items.push(...found);
      // The Link header of an unchanged full page can be out of date.
      if (found.length < PAGE_SIZE) return items;
    }
    throw new Refusal(`GitHub lists more than ${MAX_PAGES * PAGE_SIZE} items for ${path}.`);
  }

  async text(path: string): Promise<string> {
    return (await this.request(this.endpoint(path), [])).body;
  }

  async send(method: 'POST' | 'PATCH', path: string, body: object): Promise<void> {
    await this.request(this.endpoint(path), [`--method=${method}`, '--input=-'], body);
  }

  async graphql<T>(query: string, variables: object): Promise<T> {
    const { body } = await this.request('graphql', ['--input=-'], { query, variables });
    const { data, errors } = JSON.parse(body) as { data: T; errors?: { message: string }[] };
    if (errors?.[0]) throw new GitHubError(200, `GitHub answered: ${errors[0].message}`);
    return data;
  }

  private endpoint(path: string): string {
    return `repos/${this.owner}/${this.repository}/${path}`;
  }

  private async cached(path: string): Promise<Response> {
    const known = this.cache.get(path);
    const etag = known?.headers.get('etag');
    const headers = etag ? [`--header=If-None-Match: ${etag}`] : [];
    const fresh = await this.request(this.endpoint(path), headers);
    const response = fresh.status === 304 && known ? known : fresh;
    this.cache.set(path, response);
    return response;
  }

  private async request(endpoint: string, options: string[], body?: object): Promise<Response> {
    const args = ['api', '--include', `--hostname=${this.host}`, ...options, endpoint];
    const input = body && JSON.stringify(body);
    const { ok, needsLogin, stdout, stderr } = await gh(this.access(), args, input);
    // A new gh withholds a coloured log without this flag, which an old one does not know.
    if (!ok && stderr.includes(ALLOW_COLOURS) && !options.includes(ALLOW_COLOURS) && !body)
      return this.request(endpoint, [...options, ALLOW_COLOURS]);
    const response = parseResponse(stdout);
    if (ok || response.status === 304) return response;
    // An answer can break off after its status.
    const status = needsLogin ? 401 : response.status < 400 ? 0 : response.status;
    throw new GitHubError(status, `gh api ${endpoint} failed: ${stderr}`, waitAskedBy(response));
  }
}

function parseResponse(output: string): Response {
  const end = /\r?\n\r?\n/.exec(output);
  const [first = '', ...lines] = output.slice(0, end?.index).split(/\r?\n/);
  const headers = lines.map((line): [string, string] => {
    const colon = line.indexOf(':');
    return [line.slice(0, colon).toLowerCase(), line.slice(colon + 1).trim()];
  });
  return {
    status: Number(/^HTTP\/\S+ (\d+)/.exec(first)?.[1] ?? 0),
    headers: new Map(headers),
    body: end ? output.slice(end.index + end[0].length) : '',
  };
}

function waitAskedBy({ status, headers, body }: Response): number | null {
  if (status !== 403 && status !== 429) return null;
  if (headers.has('retry-after')) return Number(headers.get('retry-after')) * 1000;
  if (headers.get('x-ratelimit-remaining') === '0')
    return Math.max(Number(headers.get('x-ratelimit-reset')) * 1000 - Date.now(), 0) + 1000;
  return status === 429 || /rate limit/i.test(body) ? DEFAULT_WAIT_MS : null;
}
