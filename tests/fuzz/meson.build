# With clang and -Dfuzz=true these are libFuzzer programs. Otherwise each replays its seeds, among
# which is every input that once found a fault.
foreach target : ['bundle', 'describe', 'docx', 'gguf', 'grammar', 'json', 'output', 'reply', 'template']
  program = executable(target, target + '.c', get_option('fuzz') ? [] : 'replay.c',
    c_args: '-DFORMATS="@0@"'.format(meson.project_source_root() / 'tests/formats'),
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: static_host, include_directories: all_headers)
  if not get_option('fuzz')
    test('replay_' + target, program, args: meson.current_source_dir() / 'seeds' / target, timeout: 300)
  endif
endforeach
