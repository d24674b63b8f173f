import { Refusal } from '../system/errors';
import { oneLine } from '../system/text';
import { GitHubApi } from './api';
import { type PullRequestText, newBody, updatedBody } from './body';
import { gh, type GhAccess } from './gh';

/** GitHub's own limit is 256. */
const MAX_TITLE = 250;

/** The fields of GitHub's pull request that Vis reads. */
export interface PullRequestData {
  readonly state: 'open' | 'closed';
  readonly merged: boolean;
  readonly body: string | null;
  /** `null` while GitHub is working it out. */
  readonly mergeable: boolean | null;
  /** `behind` means that the project requires an up-to-date branch. */
  readonly mergeable_state: string;
  readonly user: { readonly login: string } | null;
  readonly head: { readonly sha: string };
  readonly base: { readonly ref: string; readonly sha: string };
}

export interface PullRequestRequest {
  /** As `branch`, or for a GitHub fork as `owner:branch`. */
  readonly head: string;
  /** By default the repository's default branch. */
  readonly base: string | undefined;
  readonly text: PullRequestText;
  /** The project's template for pull requests, if it has one. */
  readonly template: string | undefined;
  /** The pull request that the branch was last known to have. */
  readonly known: string | undefined;
}

export function readPullRequest(api: GitHubApi): Promise<PullRequestData> {
  return api.get(`pulls/${api.number}`);
}

/** Opens a draft, or updates the text of the one that is open. Resolves to its address. */
export async function openOrUpdate(access: GhAccess, request: PullRequestRequest): Promise<string> {
  const { head, base, text, template, known } = request;
  if (known !== undefined && (await updateIfOpen(access, known, text))) return known;
  const options = [
    `--head=${head}`,
    ...(base === undefined ? [] : [`--base=${base}`]),
    `--title=${oneLine(text.title, MAX_TITLE)}`,
  ];
  const create = ['pr', 'create', '--draft', ...options, '--body-file=-'];
  const created = await gh(access, create, newBody(text, template));
  const url = created.ok && urlIn(created.stdout);
  if (url) return url;
  const existing = urlIn(
    (await gh(access, ['pr', 'view', '--json=url', '--jq=.url', '--', head])).stdout,
  );
  if (existing && (await updateIfOpen(access, existing, text))) return existing;
  throw new Refusal(`gh opened no pull request: ${created.stderr}`);
}

async function updateIfOpen(
  access: GhAccess,
  url: string,
  text: PullRequestText,
): Promise<boolean> {
  const api = new GitHubApi(url, () => access);
  const { state, body: old } = await readPullRequest(api);
  if (state !== 'open') return false;
  const body = updatedBody(old ?? '', text);
  if (body !== (old ?? '')) await api.send('PATCH', `pulls/${api.number}`, { body });
  return true;
}

function urlIn(output: string): string | undefined {
  return /^https?:\/\/\S+\/pull\/\d+$/m.exec(output)?.[0];
}
