<script lang="ts">
  import type { Heading } from '../../markdown/render';

  let { headings }: { headings: readonly Heading[] } = $props();
  const top = $derived(Math.min(...headings.slice(0, 200).map(({ level }) => level)));

  function go(line: number): void {
    document.querySelector(`.quotable [data-line="${line}"]`)?.scrollIntoView();
  }
</script>

<nav aria-label="Outline">
  <h2 class="caption">Outline</h2>
  {#each headings.slice(0, 200) as { level, text, line } (line)}
    <button
      class="clipped"
      style:padding-left="{(level - top) * 12 + 10}px"
      onclick={() => go(line)}
    >
      {text}
    </button>
  {/each}
</nav>

<style>
  nav {
    position: sticky;
    top: 0;
    flex: 0 0 170px;
    min-width: 0;
    max-height: 90vh;
    overflow-y: auto;
    font-size: 13px;
  }
  h2 {
    margin-bottom: 6px;
  }
  button {
    display: block;
    width: 100%;
    padding-block: 3px;
    border-left: 1px solid var(--line);
  }
  button:hover {
    border-color: var(--vscode-focusBorder);
  }
  @media (width < 860px) {
    nav {
      display: none;
    }
  }
</style>
