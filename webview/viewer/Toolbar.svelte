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

<header>
  <Icon name={icon} />
  <h1>{title}</h1>
  <span class="muted clipped">{note}</span>
  {@render children?.()}
</header>

<style>
  header {
    display: flex;
    flex-wrap: wrap;
    gap: 6px 10px;
    align-items: center;
    min-height: 46px;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }
  h1 {
    font-size: 15px;
    font-weight: 600;
  }
  span {
    flex: 1;
  }
</style>
