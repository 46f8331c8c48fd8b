import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.analysis.synonym.SynonymMap;
import org.apache.lucene.util.CharsRef;

/** Parses the file args[0] with the analyzer args[1], and prints each mapping as two tab-separated terms. */
public class PrintSynonyms {
    public static void main(String[] args) throws Exception {
        Analyzer analyzer = args[1].equals("english") ? new EnglishAnalyzer() : new WhitespaceAnalyzer();
        SolrSynonymParser parser = new SolrSynonymParser(true, true, analyzer) {
            @Override
            public void add(CharsRef input, CharsRef output, boolean includeOriginal) {
                super.add(input, output, includeOriginal);
                System.out.println((input + "\t" + output).replace(SynonymMap.WORD_SEPARATOR, ' '));
            }
        };
        try (Reader reader = Files.newBufferedReader(Path.of(args[0]))) {
            parser.parse(reader);
        }
        parser.build();
    }
}
