function [X, fit, summary] = pagefit(varargin)
%PAGEFIT Page-wise least squares, with every answer checked.
%   X = PAGEFIT(A, B) takes the place of PAGEMLDIVIDE(A, B): X(:,:,p) minimises the norm of
%   A(:,:,p)*X(:,:,p) - B(:,:,p). A is m-by-n-by-P and B is m-by-k-by-P, real or complex. There may be
%   several page dimensions, and one of size 1 is expanded. gpuArrays are gathered. X is double, and is
%   the solution of least norm where a page is wide or rank-deficient.
%
%   X = PAGEFIT(A, TRANSPA, B) and PAGEFIT(A, TRANSPA, B, TRANSPB) first apply 'transpose', 'ctranspose'
%   or 'none' to each page.
%
%   [X, FIT, SUMMARY] = PAGEFIT(A, B) also returns relres, stderr, rank, cond, digits, status and more,
%   with the page as their last index, and the summary with its findings. Status is 0 for a good page, 1 for
%   a rank-deficient one, 2 for NaN or Inf in the input, and 3 for an answer that failed its check.
%
%   PAGEFIT(A, B, NAME, VALUE, ...) takes the options of "pagefit-cli solve". A name is written as
%   'ExcludeRows', 'exclude_rows' or '--exclude-rows', and [] leaves an option at its default.
%
%       [X, fit] = pagefit(A, B, 'Outliers', 'reject', 'ExcludeRows', [1 5 6]);
%       [X, fit] = pagefit(A, B, 'Weights', w, 'Axis', f, 'Band', [20 800]);
%
%   [H, FIT, SUMMARY] = PAGEFIT('response', U, Y, 'Rate', FS, ...) is the frequency response of a recording:
%   H(input, output, line) at FIT.axis(line) hertz. U, Y and the option 'Reference' are
%   samples-by-channels-by-runs. The method suits the test signal, unless 'Method' names one.
%
%   [MODEL, SUMMARY] = PAGEFIT('model', H, FIT, ...) finds the modes of such a response: MODEL has
%   frequency, damping, their standard errors, and ss_A to ss_D. For an H from elsewhere, FIT is the
%   frequencies in hertz. The options are those of "pagefit-cli model", such as 'MaxOrder' and 'Stable'.
%
%   [SERIES, SUMMARY] = PAGEFIT('series', MEMBERS, ...) follows the modes and the margins through many
%   measurements: SERIES.frequency(track, member), with damping, changed, whirl and critical_speed. MEMBERS is
%   a cell of file names, or of pairs {H, FIT}. 'Values' orders such pairs, and 'By' names those values. The
%   other options are those of "pagefit-cli series", which does this work.
%
%   The work is done by pagefit_mex. Without that, and for options that concern files, it is done by
%   pagefit-cli, which is taken from the environment variable PAGEFIT_CLI, or from the installation or the
%   checkout that holds this file, or else from the PATH.

narginchk(2, Inf);
if isOneOf(varargin{1}, {'response'})
    narginchk(3, Inf);
    [X, fit, summary] = fitResponse(varargin{2}, varargin{3}, varargin(4:end));
    return
elseif isOneOf(varargin{1}, {'model'})
    narginchk(3, Inf);
    nargoutchk(0, 2);
    [X, fit] = fitModel(varargin{2}, varargin{3}, varargin(4:end));
    return
elseif isOneOf(varargin{1}, {'series'})
    nargoutchk(0, 2);
    [X, fit] = runSeries(varargin{2}, varargin(3:end));
    return
end
[A, rest] = takePages(varargin, 'A');
[B, rest] = takePages(rest, 'B');
pageSizes = commonPages(A, B);
request = readOptions(rest, size(A, 1));
request = alignExtras(request, size(A, 1), pageSizes);

jobs = {'lstsq', 'fit'};
[fit, summary] = runJob(jobs{1 + (nargout > 1)}, A, B, request, pageSizes, nargout > 2);
X = fit.X;
fit = rmfield(fit, 'X');
if size(X, 3) == prod(pageSizes)
    X = reshape(X, [size(X, 1), size(X, 2), pageSizes]);
end
if isreal(A) && isreal(B)
    X = real(X);
end
warnOfPages(fit.status == 1, 'pagefit:rankDeficient', 'are rank-deficient');
warnOfPages(fit.status == 2, 'pagefit:nonFinite', 'hold NaN or Inf, and their X is NaN');
warnOfPages(fit.status == 3, 'pagefit:failedCheck', 'failed the check, and their X must not be trusted');
end

function [H, fit, summary] = fitResponse(u, y, options)
request = readOptions(options, []);
if isfield(request.extras, 'reference')
    request.extras.reference = timeSeries(request.extras.reference, 'The reference');
end
if ~any(strcmp(request.names, 'method'))
    request = withOption(request, 'method', 'auto');
end
[fit, summary] = runJob('response', timeSeries(u, 'U'), timeSeries(y, 'Y'), request, [], true);
H = fit.X;
fit = rmfield(fit, 'X');
requireWholeMasks(request, summary.rows);
warnOfFindings(summary);
end

function [model, summary] = fitModel(H, fit, options)
request = readOptions(options, []);
if ~isempty(fieldnames(request.extras))
    error('pagefit:refused', 'A model takes no weights, axis or reference among its options.');
end
[H, fit] = finishedResponse(H, fit);
request.extras = fit;
[model, summary] = runJob('model', H, onHost(fit.axis(:), 'The axis'), request, [], true);
warnOfFindings(summary);
end

function [H, fit] = finishedResponse(H, fit)
if ~isstruct(fit)
    fit = struct('axis', onHost(fit, 'The axis'));
elseif ~isfield(fit, 'axis')
    error('pagefit:refused', 'FIT has no axis.');
end
H = onHost(H, 'H');
if isvector(H)
    H = reshape(H, 1, 1, []);
end
end

function [series, summary] = runSeries(members, options)
request = readOptions(options, []);
if isText(members)
    members = {members};
elseif ~iscell(members) || ~isempty(fieldnames(request.extras))
    error('pagefit:refused', 'A series takes a cell of members, and no weights, axis or reference as arrays.');
end
isValues = strcmp(request.names, 'values');
values = str2double(strsplit(strjoin(request.values(isValues), ','), ','));
if any(isValues) && (numel(values) ~= numel(members) || ~all(cellfun(@iscell, members)))
    error('pagefit:refused', 'Values takes a number for each member, and each must be a pair {H, FIT}.');
end
request.names = request.names(~isValues);
request.values = request.values(~isValues);
if any(isValues) && ~any(strcmp(request.names, 'by'))
    request = withOption(request, 'by', 'value');
end
folder = tempname();
mkdir(folder);
cleanUp = onCleanup(@() removeFolder(folder));
for index = 1:numel(members)
    if isText(members{index})
        members{index} = char(members{index});
        continue
    elseif ~iscell(members{index}) || numel(members{index}) ~= 2
        error('pagefit:refused', 'Member %d is neither the name of a file nor a pair {H, FIT}.', index);
    end
    [H, fit] = finishedResponse(members{index}{:});
    inputs = struct('X', complex(H), 'fit', fit);
    if any(isValues)
        inputs.(request.values{find(strcmp(request.names, 'by'), 1, 'last')}) = values(index);
    end
    members{index} = fullfile(folder, sprintf('member%d.mat', index));
    save(members{index}, '-struct', 'inputs', saveFormat(numel(H)));
end
[series, texts] = runProgram([{'series'}, members(:).'], request, folder, '');
summary = jsondecode(texts.summary);
for member = asCells(summary.members)
    if isfield(member{1}, 'error')
        warning('pagefit:measurement', '%s', member{1}.error);
    else
        warnOfFindings(member{1});
    end
end
end

% Arguments

function answer = isText(value)
answer = ischar(value) || (isstring(value) && isscalar(value));
end

function answer = isOneOf(value, words)
answer = isText(value) && any(strcmpi(char(value), words));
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

function M = timeSeries(M, name)
M = onHost(M, name);
if isvector(M)
    M = M(:);
end
end

function [M, rest] = takePages(given, name)
if isempty(given)
    error('pagefit:refused', '%s is missing.', name);
end
M = onHost(given{1}, name);
rest = given(2:end);
if ~isempty(rest) && isOneOf(rest{1}, {'none', 'transpose', 'ctranspose'})
    if ~isOneOf(rest{1}, {'none'})
        M = permute(M, [2, 1, 3:ndims(M)]);
    end
    if isOneOf(rest{1}, {'ctranspose'})
        M = conj(M);
    end
    rest(1) = [];
end
end

function sizes = sizesFrom(M, first, count)
sizes = [size(M), ones(1, first + count)];
sizes = sizes(first:first + count - 1);
end

function pageSizes = commonPages(A, B)
count = max([ndims(A), ndims(B), 3]) - 2;
pagesOfA = sizesFrom(A, 3, count);
pagesOfB = sizesFrom(B, 3, count);
if size(A, 1) ~= size(B, 1) || any(pagesOfA ~= pagesOfB & pagesOfA ~= 1 & pagesOfB ~= 1)
    error('pagefit:refused', 'A is %s and B is %s. They must have the same rows and pages.', ...
          mat2str(size(A)), mat2str(size(B)));
end
pageSizes = max(pagesOfA, pagesOfB);
end

function request = alignExtras(request, rows, pageSizes)
% The weights become m-by-1 or m-by-P, and the axis P-by-1.
pages = prod(pageSizes);
if isfield(request.extras, 'weights')
    w = request.extras.weights;
    if ~(isvector(w) && numel(w) == rows) && ~(size(w, 1) == rows && numel(w) == rows * pages)
        error('pagefit:refused', 'Weights is %s. It must be %d values, or %d-by-%d.', ...
              mat2str(size(w)), rows, rows, pages);
    end
    request.extras.weights = reshape(w, rows, []);
end
if isfield(request.extras, 'axis')
    if numel(request.extras.axis) ~= pages
        error('pagefit:refused', 'Axis has %d values, for %d pages.', numel(request.extras.axis), pages);
    end
    request.extras.axis = request.extras.axis(:);
end
end

% Options

function request = readOptions(given, rows)
% names and values are as on the command line, extras are arrays, and files are further inputs of pagefit-cli.
request = struct('names', {{}}, 'values', {{}}, 'extras', struct(), 'files', {{}}, 'masks', []);
while ~isempty(given)
    if ~isText(given{1})
        error('pagefit:refused', 'The name of an option must be text, not %s.', class(given{1}));
    end
    word = char(given{1});
    given(1) = [];
    isFlag = strncmp(word, '--', 2);
    if isFlag && any(word == '=')
        [name, value] = strtok(word(3:end), '=');
        request = withOption(request, name, value(2:end));
        continue
    elseif isFlag
        name = word(3:end);
    elseif ~isempty(regexp(word, '^[A-Za-z][\w-]*$', 'once')) && ~isfile(word)
        name = lower(strrep(regexprep(word, '([a-z])([A-Z])', '$1-$2'), '_', '-'));
    else
        request.files{end + 1} = word;
        continue
    end
    if isSwitch(name) && (isempty(given) || isText(given{1}))
        given = [{true}, given]; %#ok<AGROW>
    elseif isempty(given)
        error('pagefit:refused', 'The option %s has no value.', word);
    end
    request = withValue(request, name, word, given{1});
    given(1) = [];
end
if ~isempty(rows)
    requireWholeMasks(request, rows);
end
end

function answer = isSwitch(name)
answer = isOfKind(name, 'switch') || any(strcmp(name, {'json', 'overwrite'}));
end

function answer = isOfKind(name, kind)
persistent kinds
if isempty(kinds) && hasMex()
    kinds = pagefit_mex();
elseif isempty(kinds)
    [status, said] = system(shellCommand({findProgram(), '--value-kinds'}));
    requireResult(status, said, sprintf('pagefit-cli ended with status %d: %s', status, strtrim(said)));
    kinds = said;
end
answer = ismember([name, ' ', kind], strtrim(strsplit(kinds, newline())));
end

function request = withOption(request, name, text)
request.names{end + 1} = name;
request.values{end + 1} = text;
end

function request = withValue(request, name, typed, value)
if isText(value)
    request = withOption(request, name, char(value));
    return
elseif isempty(value)
    return
end
isMask = islogical(value) && isOfKind(name, 'indices');
value = onHost(value, typed);
if ~isreal(value)
    error('pagefit:refused', '%s must be real, not complex.', typed);
end
if isMask && strcmp(name, 'exclude-rows')
    request.masks(end + 1) = numel(value);
end
if any(strcmp(name, {'weights', 'axis', 'reference'}))
    request.extras.(name) = value;
elseif isSwitch(name)
    if all(value(:))
        request = withOption(request, name, '');
    end
elseif isMask
    if any(value(:)) || strcmp(name, 'pages')
        request = withOption(request, name, listOf('%d,', find(value)));
    end
elseif isOfKind(name, 'ranges') && (numel(value) == 2 || size(value, 2) == 2)
    request = withOption(request, name, listOf('%.17g:%.17g,', value.'));
elseif isOfKind(name, 'poles') && ~isvector(value) && size(value, 2) == 2
    request = withOption(request, name, listOf('%.17g:%.17g,', value.'));
else
    request = withOption(request, name, listOf('%.17g,', value));
end
end

function text = listOf(format, values)
text = sprintf(format, values);
text = text(1:end - 1);
end

function requireWholeMasks(request, rows)
if any(request.masks ~= rows)
    error('pagefit:refused', 'A mask of rows to exclude must have a value for each of the %d rows.', rows);
end
end

% The two ways to the engine

function [arrays, summary] = runJob(job, first, second, request, pageSizes, wantsSummary)
unknownOption = 4;
status = unknownOption;
message = '';
if isempty(request.files) && hasMex()
    [status, message, arrays, texts] = pagefit_mex(job, first, second, [request.names; request.values], ...
                                                   extrasForMex(job, request.extras, pageSizes));
end
if status == unknownOption
    [arrays, texts] = throughFiles(job, first, second, request, pageSizes, message);
else
    requireResult(status, message, message);
    if isfield(texts, 'settings')
        arrays.settings = texts.settings;
    end
    % The library gives these by rows.
    for name = {'ss_A', 'ss_B', 'ss_C', 'ss_D'}
        if isfield(arrays, name{1})
            arrays.(name{1}) = arrays.(name{1}).';
        end
    end
end
summary = [];
if wantsSummary
    summary = jsondecode(texts.summary);
end
end

function extras = extrasForMex(job, extras, pageSizes)
if strcmp(job, 'model')
    for name = intersect({'excited', 'status'}, fieldnames(extras).')
        extras.(name{1}) = double(extras.(name{1})(:));
    end
    return
end
if isfield(extras, 'weights') && ~isempty(pageSizes) && size(extras.weights, 2) > 1
    extras.weights = reshape(extras.weights, [size(extras.weights, 1), pageSizes]);
end
if isfield(extras, 'axis') && ~isempty(pageSizes)
    extras.axis = reshape(extras.axis, [pageSizes, 1]);
end
end

function requireResult(status, refusal, failure)
if status == 2
    error('pagefit:refused', '%s', refusal);
elseif status ~= 0 && status ~= 3
    error('pagefit:failed', '%s', failure);
end
end

function answer = hasMex()
persistent loads
if exist('pagefit_mex', 'file') ~= 3
    built = fullfile(fileparts(mfilename('fullpath')), '..', '..', 'build', 'mex');
    if ~isfile(fullfile(built, ['pagefit_mex.', mexext()]))
        answer = false;
        return
    end
    addpath(built, '-end');
end
if isempty(loads)
    try
        loads = ischar(pagefit_mex());
    catch failure
        loads = false;
        advice = '';
        if ~isempty(strfind(failure.message, 'libstdc++')) %#ok<STREMP>
            advice = [' On Linux it needs a newer libstdc++ than MATLAB has before R2024b. Start MATLAB as: ', ...
                      'LD_PRELOAD=/usr/lib/x86_64-linux-gnu/libstdc++.so.6 matlab'];
        end
        warning('pagefit:noMex', 'pagefit_mex does not load, so pagefit takes the slower way through files: %s%s', ...
                failure.message, advice);
    end
end
answer = loads;
end

function [arrays, texts] = throughFiles(job, first, second, request, pageSizes, whyNotMex)
if any(strcmp(request.names, 'out') & endsWith(lower(request.values), '.pagefit'))
    error('pagefit:refused', ['A saved analysis refers to its files, and these arrays lie in none. ', ...
                              'Save them, and give that file to pagefit-cli.']);
end
inputs = request.extras;
flags = cellfun(@(name) {['--', name], name}, fieldnames(inputs).', 'UniformOutput', false);
command = 'solve';
if strcmp(job, 'model')
    command = 'model';
    inputs = struct('X', complex(first), 'fit', request.extras);
    words = {};
elseif strcmp(job, 'response')
    inputs.u = first;
    inputs.y = second;
    words = [{'--inputs', 'u', '--outputs', 'y'}, flags{:}];
    if ~any(strcmp(request.names, 'axes'))
        words = [words, {'--axes', ['time,channel', repmat(',run', 1, ndims(first) - 2)]}];
    end
else
    inputs.A = expanded(first, pageSizes);
    inputs.B = expanded(second, pageSizes);
    words = [{'--layout', 'pages-last'}, flags{:}];
end
folder = tempname();
mkdir(folder);
cleanUp = onCleanup(@() removeFolder(folder));
pagesFile = fullfile(folder, 'pages.mat');
save(pagesFile, '-struct', 'inputs', saveFormat(max(structfun(@numel, inputs))));
[arrays, texts] = runProgram([{command, pagesFile}, words], request, folder, whyNotMex);
end

function [arrays, texts] = runProgram(words, request, folder, whyNotMex)
fitFile = fullfile(folder, 'fit.mat');
summaryFile = fullfile(folder, 'summary.json');
words = [{findProgram()}, words, request.files, {'--out', fitFile, '--json'}];
for index = find(~strcmp(request.names, 'json'))
    words{end + 1} = ['--', request.names{index}]; %#ok<AGROW>
    if ~isempty(request.values{index}) || ~isSwitch(request.names{index})
        words{end + 1} = request.values{index}; %#ok<AGROW>
    end
end
[status, said] = system([shellCommand(words), ' > ', quoted(summaryFile)]);
requireResult(status, strtrim(said), ...
              strtrim(sprintf('pagefit-cli ended with status %d: %s %s', status, strtrim(said), whyNotMex)));

arrays = load(fitFile);
if isfield(arrays, 'fit')
    arrays = setfield(arrays.fit, 'X', arrays.X); %#ok<SFLD>
end
texts.summary = fileread(summaryFile);
end

function M = expanded(M, pageSizes)
M = repmat(M, [1, 1, pageSizes ./ sizesFrom(M, 3, numel(pageSizes))]);
M = reshape(M, size(M, 1), size(M, 2), []);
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
if ispc()
    program = 'pagefit-cli.exe';
end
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
if ispc()
    text = ['"', strrep(word, '"', '\"'), '"'];
else
    text = ['''', strrep(word, '''', '''\'''''), ''''];
end
end

function removeFolder(folder)
for entry = dir(folder).'
    if ~entry.isdir
        delete(fullfile(folder, entry.name));
    end
end
rmdir(folder);
end

% Warnings

function warnOfPages(affected, id, what)
if any(affected)
    warning(id, '%d of %d pages %s. See fit.status.', nnz(affected), numel(affected), what);
end
end

function warnOfFindings(summary)
% The findings leave out what is no cause for doubt, such as a line at 0 Hz that detrending has emptied.
ids = {'pagefit:rankDeficient', 'pagefit:nonFinite', 'pagefit:failedCheck'};
for finding = asCells(summary.findings)
    for id = ids(strcmp(finding{1}.code, {'rank-deficient', 'non-finite', 'failed'}))
        warning(id{1}, '%s %s', finding{1}.headline, finding{1}.message);
    end
end
for finding = asCells(summary.warnings)
    if ~strcmp(finding{1}.severity, 'note')
        remedy = '';
        if ~isempty(finding{1}.remedy)
            remedy = [' Remedy: ''', strjoin(finding{1}.remedy(:).', ''', '''), '''.'];
        end
        warning('pagefit:measurement', '%s %s%s', finding{1}.headline, finding{1}.message, remedy);
    end
end
end

function list = asCells(list)
% jsondecode makes a struct array of objects that have the same keys, and a cell array of others.
if ~iscell(list)
    list = num2cell(list);
end
list = reshape(list, 1, []);
end
