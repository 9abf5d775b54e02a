% Run by octave_test.cpp. Any error fails the test.
randn('state', 1);
A = complex(randn(9, 3, 5), randn(9, 3, 5));
B = complex(randn(9, 2, 5), randn(9, 2, 5));
[X, fit] = pagefit(A, B);
for p = 1:5
    assert(X(:, :, p), A(:, :, p) \ B(:, :, p), 1e-13);
    assert(fit.relres(:, p).', vecnorm(B(:, :, p) - A(:, :, p) * X(:, :, p)) ./ vecnorm(B(:, :, p)), 1e-13);
end
assert(fit.status, zeros(1, 5));
assert(islogical(fit.excited));

% One page, one column, wide pages, and page dimensions that expand.
assert(pagefit([1 1i; 1i 2; 1 1], [1; 2; 3i]), [0.5i; 0.75 + 0.25i], 1e-14);
assert(pagefit(A(:, :, 1), B(:, :, 1)), X(:, :, 1));
assert(pagefit(A(:, 1:2, 1), B(:, :, 1)), A(:, 1:2, 1) \ B(:, :, 1), 1e-13);
assert(pagefit([1; 2], [2; 4]), 2, 1e-14);
assert(pagefit(2, 6), 3, 1e-14);
assert(size(pagefit(A(:, 1, :), B(:, 1, :))), [1 1 5]);
warning('off', 'pagefit:rankDeficient');
assert(pagefit([1 1], 2), [1; 1], 1e-14);
stacked = pagefit(A, reshape(B, 9, 2, 1, 5));
assert(size(stacked), [3 2 5 5]);
assert(stacked(:, :, 2, 4), A(:, :, 2) \ B(:, :, 4), 1e-13);
assert(isreal(pagefit(single(real(A)), real(B))));

[X, fit] = pagefit(A, B, '--exclude-rows', [1 9]);
assert(X(:, :, 2), A(2:8, :, 2) \ B(2:8, :, 2), 1e-13);
assert(jsondecode(fit.settings).exclude_rows, [1; 9]);

warning('error', 'pagefit:rankDeficient');
fail('pagefit(ones(4, 2), ones(4, 1))', '1 of 1 pages are rank-deficient');
fail('pagefit(A, B(1:8, :, :))', 'same rows');
fail('pagefit(A, B, ''--outliers'', ''$(drop)'')', '\$\(drop\).*mark\|reject');

% Octave has no gpuArray, so a class of that name stands in. The program's stand-in reports its surroundings.
standIns = tempname();
mkdir(fullfile(standIns, '@gpuArray'));
files = {'@gpuArray/gpuArray.m', 'function g = gpuArray(M), g = class(struct(''M'', M), ''gpuArray''); end';
         '@gpuArray/gather.m', 'function M = gather(g), M = g.M; end';
         'program', sprintf('#!/bin/sh\necho "libraries: ${LD_LIBRARY_PATH-none}" >&2; exit 1')};
for index = 1:rows(files)
    file = fopen(fullfile(standIns, files{index, 1}), 'w');
    fprintf(file, '%s\n', files{index, 2});
    fclose(file);
end
addpath(standIns);
assert(pagefit(gpuArray(A), gpuArray(B)), pagefit(A, B));
if isunix()
    setenv('PAGEFIT_CLI', fullfile(standIns, 'program'));
    system('chmod +x "$PAGEFIT_CLI"');
    setenv('LD_LIBRARY_PATH', standIns);
    fail('pagefit(A, B)', 'status 1: libraries: none');
end
confirm_recursive_rmdir(false);
rmdir(standIns, 's');
