% Run by test-octave. Any error fails the test.
1;

function expectError(id, words, varargin)
try
    [~, ~] = pagefit(varargin{:});
catch failure
    assert(failure.identifier, id);
    assert(~isempty(regexp(failure.message, words, 'once')), failure.message);
    return
end
error('There was no error %s with "%s".', id, words);
end

program = getenv('PAGEFIT_CLI');
if ~strcmp(getenv('PAGEFIT_WAY'), 'files')
    % So that no call takes the way through files unnoticed.
    setenv('PAGEFIT_CLI', 'false');
end
rand('state', 1);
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

% Options as MATLAB's users type them.
same = @(varargin) assert(pagefit(A, B, varargin{:}), X);
same('ExcludeRows', [9 1]);
same('exclude_rows', (1:9).' == 1 | (1:9).' == 9, 'Outliers', [], 'Threads', 1);
same('--exclude-rows=1', '--exclude-rows', '9', 'Toeplitz', false);
assert(pagefit(A, B, 'ExcludeRows', false(1, 9)), pagefit(A, B));
assert(pagefit(A, B, 'GainA', [2 2 2], '--gain-b', '4,4'), 2 * pagefit(A, B), 1e-13);
[~, fit, summary] = pagefit(A, B, 'Axis', 10:10:50, 'Band', [15 40], '--pages', 2:5);
assert({fit.excited, fit.axis, fit.page, summary.counts.ok}, {logical([1 1 1 0]), 20:10:50, 2:5, 4});
[~, fit] = pagefit(A, B, '--band', [2 3]);
assert(fit.excited, logical([0 1 1 0 0]));
assert(pagefit([4; 1], [1; 2], '--toeplitz', '--threads', 1), [4 1; 1 4] \ [1; 2], 1e-14);
w = 1 + rand(9, 5);
weighted = @(w, p) (sqrt(w) .* A(:, :, p)) \ (sqrt(w) .* B(:, :, p));
assert(pagefit(A, B, 'Weights', w)(:, :, 4), weighted(w(:, 4), 4), 1e-13);
assert(pagefit(A, B, 'Weights', w(:, 1).')(:, :, 4), weighted(w(:, 1), 4), 1e-13);
assert(pagefit(A(:, :, 2), B(:, :, 2), 'Weights', w(:, 1), 'Axis', 7), weighted(w(:, 1), 2), 1e-13);

X = pagefit(A, B);
turned = @(M) permute(M, [2 1 3]);
assert(pagefit(turned(A), 'transpose', B), X);
assert(pagefit(conj(turned(A)), 'ctranspose', turned(B), 'transpose', 'Threads', 1), X);
assert(pagefit(A, 'none', B, 'none'), X);

warning('error', 'pagefit:rankDeficient');
expectError('pagefit:rankDeficient', '1 of 1 pages are rank-deficient', ones(4, 2), ones(4, 1));
expectError('pagefit:refused', 'same rows', A, B(1:8, :, :));
expectError('pagefit:refused', 'B must be a numeric', A, []);
expectError('pagefit:refused', '\$\(drop\).*mark\|reject', A, B, '--outliers', '$(drop)');
expectError('pagefit:refused', 'GainA must be real', A, B, 'GainA', [1 1i 1]);
expectError('pagefit:refused', '--gain-b must be real', A, B, '--gain-b', [1 1i]);
expectError('pagefit:refused', 'each of the 9 rows', A, B, 'ExcludeRows', [true false]);
expectError('pagefit:refused', '10', A, B, 'ExcludeRows', 10);
expectError('pagefit:refused', 'Weights is', A, B, 'Weights', w.');
expectError('pagefit:refused', 'no value', A, B, 'Outliers');

% Whole periods leave nothing at 0 Hz, which is no cause for a warning.
warning('error', 'pagefit:measurement');
u = repmat(real(ifft([0, exp(2i * pi * rand(1, 127)), zeros(1, 128)])), 1, 12);
y = 2 * circshift(u, 1) + 1e-4 * randn(size(u));
[H, fit, summary] = pagefit('response', u, y, 'Rate', 256);
assert({summary.method, fit.status(1), size(H)}, {'periods', 1, [1 1 129]});
assert(H(1, 1, 2:128)(:).', 2 * exp(-2i * pi * fit.axis(2:128) / 256), 0.02);
expectError('pagefit:measurement', 'Remedy: .--method., .periods', 'response', u, y, 'Rate', 256, ...
            'Method', 'segments', 'Segment', 100);
expectError('pagefit:refused', 'rate', 'response', u, y);
u = randn(2048, 2, 3);
y = 3 * u(:, 2, :) + 0.01 * randn(2048, 1, 3);
[H, fit] = pagefit('response', u, y, 'Rate', 100, 'Reference', u, 'Segment', 128);
assert(H(:, :, 9), [0; 3], 0.02);
assert(size(fit.sensitivity), [2 2 65]);

% A resonance at 100 Hz with 2% damping, from one input to two outputs.
f = linspace(10, 300, 200);
truth = reshape([1; -0.5] ./ (1 - (f / 100) .^ 2 + 0.04i * f / 100), 1, 2, []);
drive = complex(randn(12, 1, 200), randn(12, 1, 200));
[H, fit] = pagefit(drive, drive .* truth + 0.01 * complex(randn(12, 2, 200), randn(12, 2, 200)), 'Axis', f);
[model, summary] = pagefit('model', H, fit, 'MaxOrder', 4, 'Stable', true);
assert([summary.order, model.frequency, model.damping, model.delay], [2, 100, 0.02, 0], -5e-3);
assert(model.ss_C / (2i * pi * f(7) * eye(2) - model.ss_A) * model.ss_B + model.ss_D, model.X_model(:, :, 7).', 1e-10);
assert(pagefit('model', H(1, 2, :)(:), f, 'Poles', 97).frequency, 100, 0.1);
model = pagefit('model', H, fit, 'MaxOrder', 2, 'InputPoints', 7, 'OutputPoints', '7+Z,9-X', 'InputUnits', 'N', ...
                'OutputUnits', 'm,m');
assert(double([model.node(:), model.direction(:)]), [7 3; 9 1]);
assert(model.point_shape, 200 * pi * [1; 0.5], -0.02);
orbit = truth .* reshape((0.02i * f) .^ [0; 1], 1, 2, []) + 0.01 * complex(randn(1, 2, 200), randn(1, 2, 200));
[~, summary] = pagefit('model', orbit, f, 'MaxOrder', 2, 'Speed', 3000, 'Planes', '1:2');
assert(summary.modes.whirl, 'forward');

% An option that concerns files takes the way through them, which gives the same.
setenv('PAGEFIT_CLI', program);
later = fit;
later.axis = 0.98 * fit.axis;
[series, summary] = pagefit('series', {{H, later}, {H, fit}}, 'Values', [2 1], 'By', 'month');
assert(series.frequency, [100 98], 0.05);
assert(series.changed && strcmp(summary.by, 'month'));
assert(pagefit('series', {{H, later}, {H, fit}}).frequency, [98 100], 0.05);
grid = complex(randn(20, 2, 3, 4), randn(20, 2, 3, 4));
options = {grid, grid(:, 1, :, 1) + randn(20, 1, 3), 'Outliers', 'mark', 'Axis', 1:12, 'Weights', 1 + rand(20, 12)};
[X, fit] = pagefit(options{:});
[sameX, sameFit] = pagefit(options{:}, '--memory-limit', '1G');
assert(fieldnames(fit), fieldnames(sameFit));
assert(all(isfield(fit, {'relres', 'stderr', 'rank', 'cond', 'backward_error', 'digits', 'status', 'page', 'axis', ...
                         'excited', 'score', 'outlier', 'settings'})));
assert(X, sameX);
assert(rmfield(fit, 'settings'), rmfield(sameFit, 'settings'));
assert(structfun(@class, fit, 'UniformOutput', false), structfun(@class, sameFit, 'UniformOutput', false));
expectError('pagefit:refused', 'these arrays lie in none', A, B, 'Out', 'never.pagefit');
warning('error', 'pagefit:nonFinite');
expectError('pagefit:nonFinite', '1 of 2 pages hold NaN', cat(3, [1; 2], [NaN; 1]), [1; 2]);
expectError('pagefit:refused', 'colour', A, B, 'Colour', 'red');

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
    expectError('pagefit:failed', 'status 1: libraries: none', A, B, '--memory-limit', '1G');
end
confirm_recursive_rmdir(false);
rmdir(standIns, 's');
