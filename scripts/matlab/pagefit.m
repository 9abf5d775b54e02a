function [X, fit] = pagefit(A, B, varargin)
%PAGEFIT Page-wise least squares, with every answer checked.
%   X = PAGEFIT(A, B) takes the place of PAGEMLDIVIDE(A, B): X(:,:,p) minimises the norm of
%   A(:,:,p)*X(:,:,p) - B(:,:,p). A is m-by-n-by-P and B is m-by-k-by-P, real or complex. There may be
%   several page dimensions, and one of size 1 is expanded. gpuArrays are gathered. X is double, and is
%   the solution of least norm where a page is wide or rank-deficient.
%
%   [X, FIT] = PAGEFIT(A, B) also returns relres, stderr, rank, cond, digits, status and more, with
%   the page as their last index. Status is 0 for a good page, 1 for a rank-deficient one, 2 for NaN or
%   Inf in the input, and 3 for an answer that failed its check.
%
%   PAGEFIT(A, B, OPTION, VALUE, ...) passes options of "pagefit-cli solve":
%
%       [X, fit] = pagefit(A, B, '--outliers', 'reject', '--exclude-rows', [1 5 6]);
%
%   The program is taken from the environment variable PAGEFIT_CLI, or from the installation or the
%   checkout that holds this file, or else from the PATH.

narginchk(2, Inf);
A = onHost(A, 'A');
B = onHost(B, 'B');
[A, B, pageSizes] = alignPages(A, B);

folder = tempname();
mkdir(folder);
cleanUp = onCleanup(@() removeFolder(folder));
pagesFile = fullfile(folder, 'pages.mat');
fitFile = fullfile(folder, 'fit.mat');
save(pagesFile, 'A', 'B', saveFormat(max(numel(A), numel(B))));

words = [{findProgram(), 'solve', pagesFile, '--layout', 'pages-last', '--out', fitFile}, varargin];
[status, said] = system(shellCommand(words));
if status == 2
    error('pagefit:refused', '%s', strtrim(said));
elseif status ~= 0 && status ~= 3
    error('pagefit:failed', 'pagefit-cli ended with status %d: %s', status, strtrim(said));
end

result = load(fitFile);
X = result.X;
fit = result.fit;
if size(X, 3) == prod(pageSizes)
    X = reshape(X, [size(X, 1), size(X, 2), pageSizes]);
end
if isreal(A) && isreal(B)
    X = real(X);
end
warnOfPages(fit.status == 1, 'pagefit:rankDeficient', 'are rank-deficient');
warnOfPages(fit.status == 3, 'pagefit:failedCheck', 'failed the check, and their X must not be trusted');
end

function M = onHost(M, name)
if isa(M, 'gpuArray')
    M = gather(M);
end
if ~(isnumeric(M) || islogical(M)) || isempty(M)
    error('pagefit:refused', '%s must be a numeric array that is not empty.', name);
end
M = double(full(M));
end

function [A, B, pageSizes] = alignPages(A, B)
dims = 3:max([ndims(A), ndims(B), 3]);
pagesOfA = arrayfun(@(dim) size(A, dim), dims);
pagesOfB = arrayfun(@(dim) size(B, dim), dims);
if size(A, 1) ~= size(B, 1) || any(pagesOfA ~= pagesOfB & pagesOfA ~= 1 & pagesOfB ~= 1)
    error('pagefit:refused', 'A is %s and B is %s. They must have the same rows and pages.', ...
          mat2str(size(A)), mat2str(size(B)));
end
pageSizes = max(pagesOfA, pagesOfB);
A = reshape(repmat(A, [1, 1, pageSizes ./ pagesOfA]), size(A, 1), size(A, 2), []);
B = reshape(repmat(B, [1, 1, pageSizes ./ pagesOfB]), size(B, 1), size(B, 2), []);
end

function option = saveFormat(count)
% Version 6 is not compressed and so the quickest, but holds under 2 GB in a variable.
if 16 * count < 2e9
    option = '-v6';
elseif isOctave()
    option = '-hdf5';
else
    option = '-v7.3';
end
end

function answer = isOctave()
answer = exist('OCTAVE_VERSION', 'builtin') ~= 0;
end

function program = findProgram()
program = getenv('PAGEFIT_CLI');
if ~isempty(program)
    return
end
program = 'pagefit-cli';
here = fileparts(mfilename('fullpath'));
for candidate = {fullfile(here, '..', '..', 'build', 'bin', program), fullfile(here, '..', '..', '..', 'bin', program)}
    if isfile(candidate{1})
        program = candidate{1};
        return
    end
end
end

function command = shellCommand(words)
command = strjoin(cellfun(@quoted, words, 'UniformOutput', false), ' ');
if ~ispc()
    % MATLAB puts its own C++ and HDF5 libraries first, and the program cannot start with those.
    command = ['env -u LD_LIBRARY_PATH ', command];
end
if isOctave()
    % MATLAB returns both streams by itself, and may call a C shell, which does not know this form.
    command = [command, ' 2>&1'];
end
end

function text = quoted(word)
if isnumeric(word)
    word = strjoin(arrayfun(@(value) sprintf('%.17g', value), word(:).', 'UniformOutput', false), ',');
end
if ispc()
    text = ['"', strrep(char(word), '"', '\"'), '"'];
else
    text = ['''', strrep(char(word), '''', '''\'''''), ''''];
end
end

function warnOfPages(affected, id, what)
if any(affected)
    warning(id, '%d of %d pages %s. See fit.status.', nnz(affected), numel(affected), what);
end
end

function removeFolder(folder)
for name = {'pages.mat', 'fit.mat'}
    if isfile(fullfile(folder, name{1}))
        delete(fullfile(folder, name{1}));
    end
end
rmdir(folder);
end
