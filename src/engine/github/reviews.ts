import { type GitHubApi, unlessRefused } from './api';

export type ReviewState = 'none' | 'commented' | 'approved' | 'changes-requested';

/** Something that a person or a bot has written on a pull request. */
export interface PullRequestComment {
  /** Unique within the pull request, as `line-12`. */
  readonly key: string;
  readonly kind: 'line' | 'review' | 'approval' | 'conversation';
  readonly author: string;
  readonly isBot: boolean;
  /** GitHub's word for the author's tie to the repository, such as `OWNER` or `NONE`. */
  readonly association: string;
  readonly body: string;
  readonly url: string;
  /** For a comment on code: the id of the first in its thread, and the lines as `commit` had them. */
  readonly place?: {
    readonly thread: number;
    readonly path: string;
    readonly line: number | null;
    readonly commit: string;
    readonly hunk: string;
  };
}

export interface Reviews {
  readonly state: ReviewState;
  /** Without Vis's own replies. */
  readonly remarks: readonly PullRequestComment[];
  /** The keys that Vis has replied to. */
  readonly answered: ReadonlySet<string>;
}

interface CommentData {
  readonly id: number;
  readonly body: string | null;
  readonly html_url: string;
  readonly author_association: string;
  readonly user: { readonly login: string; readonly type: string } | null;
}

interface LineCommentData extends CommentData {
  readonly in_reply_to_id?: number;
  readonly pull_request_review_id: number | null;
  readonly path: string;
  readonly original_line?: number | null;
  readonly original_commit_id: string;
  readonly diff_hunk: string;
}

interface ReviewData extends CommentData {
  readonly state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED' | 'PENDING';
}

const REPLY_MARK = /^(?!>).*<!-- vis:reply (\S+) -->\s*$/m;

const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    }
  } }
}`;

interface ThreadPage {
  readonly pageInfo: { readonly hasNextPage: boolean; readonly endCursor: string | null };
  readonly nodes: readonly {
    readonly isResolved: boolean;
    readonly comments: { readonly nodes: readonly { readonly fullDatabaseId: string }[] };
  }[];
}

/** `opener` is the login of whoever opened the pull request. */
export async function readReviews(api: GitHubApi, opener: string | undefined): Promise<Reviews> {
  const lines = await api.list<LineCommentData>(`pulls/${api.number}/comments`);
  const reviews = await api.list<ReviewData>(`pulls/${api.number}/reviews`);
  const conversation = await api.list<CommentData>(`issues/${api.number}/comments`);
  const drafts = new Set<unknown>(
    reviews.flatMap(({ id, state }) => (state === 'PENDING' ? id : [])),
  );
  const all = [
    ...lines.filter((each) => !drafts.has(each.pull_request_review_id)).map(lineRemark),
    ...reviews
      .filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED')
      .map((review) => remarkOf(review.state === 'APPROVED' ? 'approval' : 'review', review)),
    ...conversation.map((comment) => remarkOf('conversation', comment)),
  ].filter(({ body }) => body !== '');
  const mayBeOurs = ({ author, association }: PullRequestComment): boolean =>
    author === opener || ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(association);
  const remarks = all.filter(({ body }) => !REPLY_MARK.test(body));
  return {
    state: stateOf(reviews, remarks),
    remarks,
    answered: new Set(
      all.filter(mayBeOurs).flatMap(({ body }) => REPLY_MARK.exec(body)?.[1] ?? []),
    ),
  };
}

/** The ids of the threads that someone has marked as resolved. Only GraphQL tells. */
export async function resolvedThreads(api: GitHubApi): Promise<Set<number>> {
  const { owner, repository: name, number } = api;
  const resolved = new Set<number>();
  for (let after: string | null = null; ;) {
    const data: { repository: { pullRequest: { reviewThreads: ThreadPage } } } = await api.graphql(
      THREADS,
      { owner, name, number, after },
    );
    const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads;
    for (const { isResolved, comments } of nodes)
      if (isResolved) resolved.add(Number(comments.nodes[0]?.fullDatabaseId));
    if (!pageInfo.hasNextPage) return resolved;
    after = pageInfo.endCursor;
  }
}

/** False also where GitHub does not say, as it tells only those who may push themselves. */
export async function hasWriteAccess(api: GitHubApi, remark: PullRequestComment): Promise<boolean> {
  if (remark.isBot || remark.association === 'OWNER') return !remark.isBot;
  const path = `collaborators/${encodeURIComponent(remark.author)}/permission`;
  const answer = await unlessRefused(api.get<{ permission: string }>(path));
  return answer?.permission === 'admin' || answer?.permission === 'write';
}

/** Replies in a thread on code, or with none in the conversation. The reply is marked with `key`. */
export function reply(
  api: GitHubApi,
  { key, thread }: { readonly key: string; readonly thread: number | null },
  text: string,
): Promise<void> {
  const path =
    thread === null
      ? `issues/${api.number}/comments`
      : `pulls/${api.number}/comments/${thread}/replies`;
  return api.send('POST', path, { body: `${text}\n\n<!-- vis:reply ${key} -->` });
}

function remarkOf(kind: PullRequestComment['kind'], data: CommentData): PullRequestComment {
  return {
    key: `${kind}-${data.id}`,
    kind,
    author: data.user?.login ?? 'ghost',
    isBot: data.user?.type === 'Bot',
    association: data.author_association,
    body: data.body?.replaceAll('\r\n', '\n').trim() ?? '',
    url: data.html_url,
  };
}

function lineRemark(data: LineCommentData): PullRequestComment {
  const place = {
    thread: data.in_reply_to_id ?? data.id,
    path: data.path,
    line: data.original_line ?? null,
    commit: data.original_commit_id,
    hunk: data.diff_hunk,
  };
  return { ...remarkOf('line', data), place };
}

/** Each reviewer's last verdict counts. */
function stateOf(
  reviews: readonly ReviewData[],
  remarks: readonly PullRequestComment[],
): ReviewState {
  const verdicts = reviews.filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING');
  const last = [...new Map(verdicts.map(({ user, state }) => [user?.login, state])).values()];
  if (last.includes('CHANGES_REQUESTED')) return 'changes-requested';
  if (last.includes('APPROVED')) return 'approved';
  return remarks.some(({ kind }) => kind !== 'conversation') ? 'commented' : 'none';
}
