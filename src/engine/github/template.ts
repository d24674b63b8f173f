import { askGit, gitList, type GitLocation } from '../system/git';

/** Where GitHub looks for the default template, in its order. */
const PLACES = [/^\.github\//i, /^[^/]+$/, /^docs\//i];
const TEMPLATE = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt|\/[^/]+\.md)?$/i;

/** The project's template for pull requests, as `commit` has it. Of a folder of several, none is the default. */
export async function findTemplate(
  place: GitLocation,
  commit: string,
): Promise<string | undefined> {
  const list = (...args: string[]): Promise<string[]> =>
    gitList(place, ['ls-tree', '-z', '--name-only', '--full-tree', ...args]);
  const top = (await list(commit)).filter((name) =>
    /^(\.github|docs|pull_request_template.*)$/i.test(name),
  );
  if (top.length === 0) return undefined;
  const found = (await list('-r', commit, '--', ...top)).filter((path) => TEMPLATE.test(path));
  const defaults = found.filter((path) => !/template\//i.test(path));
  const [path] =
    found.length === 1 ? found : PLACES.flatMap((at) => defaults.filter((each) => at.test(each)));
  return path === undefined ? undefined : askGit(place, ['cat-file', 'blob', `${commit}:${path}`]);
}
