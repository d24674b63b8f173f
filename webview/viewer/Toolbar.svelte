<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from '../ui/Icon.svelte';

  interface Props {
    icon: string;
    title: string;
    note?: string;
    children?: Snippet;
  }

  let { icon, title, note, children }: Props = $props();
</script>

<header class="inline wrap">
  <Icon name={icon} />
  <h1>{title}</h1>
  <span class="muted clipped grow">{note}</span>
  {@render children?.()}
</header>

<style>
  header {
    gap: 6px 10px;
    min-height: 46px;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }
  h1 {
    font-size: 15px;
  }
</style>
