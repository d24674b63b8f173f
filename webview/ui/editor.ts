const api = acquireVsCodeApi();
const state = api.getState() ?? {};

export function post(message: unknown): void {
  api.postMessage(message);
}

/** Keeps a value through hiding the view and reloading the window. `undefined` forgets it. */
export function remember(key: string, value: unknown): void {
  state[key] = value;
  api.setState(state);
}

export function recall<T>(key: string, otherwise: T): T {
  return (state[key] as T | undefined) ?? otherwise;
}

/** An attachment that keeps an element's scroll position. Attach it once its content is there. */
export function keepScroll(key: string): (element: HTMLElement) => () => void {
  return (element) => {
    const save = (): void => remember(`scroll ${key}`, element.scrollTop);
    element.scrollTop = recall(`scroll ${key}`, 0);
    element.addEventListener('scroll', save, { passive: true });
    return () => element.removeEventListener('scroll', save);
  };
}
