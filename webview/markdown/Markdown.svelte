<!-- @component Shows what `render` made. VS Code itself opens the links that lead to the web. -->
<script lang="ts">
  import './markdown.css';

  interface Props {
    html: string;
    follow?: (link: { ref: string } | { path: string; line?: number }) => void;
  }

  let { html, follow }: Props = $props();

  function onclick(event: MouseEvent): void {
    const link = (event.target as Element).closest<HTMLElement>('a[href="#"]');
    if (!link) return;
    event.preventDefault();
    event.stopPropagation();
    const { ref, file, at, heading } = link.dataset;
    if (ref) return follow?.({ ref });
    if (file) return follow?.({ path: file, line: Number(at) || undefined });
    const letters = (text = ''): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
    const headings = link.closest('.markdown')?.querySelectorAll('h1, h2, h3, h4, h5, h6') ?? [];
    [...headings]
      .find(({ textContent }) => letters(textContent) === letters(heading))
      ?.scrollIntoView();
  }

  /** VS Code listens on the body, so this must come before Svelte's own listener there. */
  function listen(element: HTMLElement): () => void {
    element.addEventListener('click', onclick);
    return () => element.removeEventListener('click', onclick);
  }
</script>

<!-- eslint-disable-next-line svelte/no-at-html-tags -- `render` escapes all that people wrote -->
<div class="markdown" {@attach listen}>{@html html}</div>
